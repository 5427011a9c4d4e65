"""Writes tests/fixtures/tokenizer with Hugging Face's `tokenizers`. Tests need only those files.

pip install 'tokenizers==0.22.*'
python tests/pytorch/make_tokenizer_fixtures.py
"""

import json
from pathlib import Path

from tokenizers import Tokenizer, decoders, models, normalizers, pre_tokenizers

FOLDER = Path(__file__).parent.parent / "fixtures" / "tokenizer"

TEXTS = [
    "",
    "It's the best film I've seen; they'RE 'wrong' and we'll say so.<br /><br />10/10",
    "for (int i = 0; i < 100; ++i) {\r\n\tsum += x[i];  // ok\r\n}\r\n\r\n",
    "   a  b    c \n \n  aaaaaaa   ",
    "a\x85b \x85\x85c\xa0\xa0d \u3000\u2028e \x1c\x1cf\x00\x7f\xad",
    "a \u180eb \u180e\u180e!  \u180e \u200b\ufeffc",
    "İSTANBUL İİ ΟΔΟΣ ΣΟΦΟΣ. STRAẞE ǅ Ⱥ CAFÉ cafe\u0301",
    "这部电影很好看，我看了３遍。x² ٣٤ Ⅷ",
    "🙂🙂 👍🏽 👩\u200d🚀 🇬🇧",
]


def byte_characters() -> list[str]:
    """The library's alphabet, in the order of the bytes that it stands for."""
    alphabet = sorted(pre_tokenizers.ByteLevel.alphabet())
    spare = (character for character in alphabet if ord(character) >= 256)
    return [chr(byte) if chr(byte) in alphabet else next(spare) for byte in range(256)]


def make_tokenizer() -> Tokenizer:
    """Its merges ignore word boundaries, so a boundary in the wrong place changes the ids."""
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False)
    tokenizer.train_from_iterator(TEXTS + [text.lower() for text in TEXTS])
    merges = [(left, right) for left, right in json.loads(tokenizer.to_str())["model"]["merges"]]
    merges = merges[:220]
    pieces = byte_characters() + [left + right for left, right in merges]

    tokenizer = Tokenizer(models.BPE({piece: i for i, piece in enumerate(pieces)}, merges))
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    return tokenizer


def main() -> None:
    FOLDER.mkdir(exist_ok=True)
    tokenizer = make_tokenizer()
    tokenizer.save(str(FOLDER / "tokenizer.json"), pretty=False)
    cased = [tokenizer.encode(text).ids for text in TEXTS]
    tokenizer.normalizer = normalizers.Lowercase()
    lowered = [tokenizer.encode(text).ids for text in TEXTS]
    ids = {"texts": TEXTS, "cased": cased, "lowered": lowered}
    (FOLDER / "ids.json").write_text(json.dumps(ids) + "\n")


if __name__ == "__main__":
    main()
