"""Writes tests/fixtures/published_tokenizers: tiny tokenizers of the three published kinds, trained
by the libraries that made those, with the ids that the libraries give.

pip install 'tokenizers==0.22.*' 'transformers==4.57.*' jinja2 sentencepiece
python tests/pytorch/make_published_tokenizer_fixtures.py
"""

import io
import json
from pathlib import Path
from typing import Any

import sentencepiece
from make_tokenizer_fixtures import TEXTS as TRAINING_TEXTS
from tokenizers import AddedToken, Tokenizer, decoders, models, pre_tokenizers, processors, trainers
from transformers import PreTrainedTokenizerFast

FOLDER = Path(__file__).parent.parent / "fixtures" / "published_tokenizers"

TEXTS = [
    *TRAINING_TEXTS,
    "f\x04ilm \x04 \x04\x04",  # bytes that no training text has
    "\x04",
    "龘 ▁ in  2024,   100 x²",
    "<|endoftext|>a <|im_end|> b<|im_end|><|im_end <<|im_start|>",
    "<|user|> sop [gMASK] </s>",
    "the <b><b>! a<b>c",
]

CHATS = [
    [{"role": "user", "content": "hi"}],
    [
        {"role": "system", "content": "Count to 10."},
        {"role": "user", "content": "\n  这部电影很好看 "},
        {"role": "assistant", "content": "", "metadata": "film"},
        {"role": "observation", "content": "🙂\r\n"},
    ],
]

CHATML = (
    "{% for message in messages %}{% if loop.first and messages[0]['role'] != 'system' %}"
    "{{ '<|im_start|>system\nYou have seen the best film<|im_end|>\n' }}{% endif %}"
    "{{'<|im_start|>' + message['role'] + '\n' + message['content'] + '<|im_end|>' + '\n'}}"
    "{% endfor %}{% if add_generation_prompt %}{{ '<|im_start|>assistant\n' }}{% endif %}"
)


def write(name: str, content: bytes) -> None:
    (FOLDER / name).parent.mkdir(parents=True, exist_ok=True)
    (FOLDER / name).write_bytes(content)


def train_bpe(**options: Any) -> Tokenizer:
    """Its merges ignore word boundaries, so a boundary in the wrong place changes the ids."""
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False)
    texts = TRAINING_TEXTS + ["100 film", "\n  ", "\n "] * 4 + ["<|_|>龘▁"]
    tokenizer.train_from_iterator(texts, trainers.BpeTrainer(show_progress=False, **options))
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    return tokenizer


def bpe_answers(tokenizer: Tokenizer) -> dict[str, Any]:
    ids = [tokenizer.encode(text, add_special_tokens=False).ids for text in TEXTS]
    tokenizer.encode_special_tokens = True
    return {
        "size": tokenizer.get_vocab_size(),
        "start": tokenizer.encode("").ids,
        "ids": ids,
        "decoded": tokenizer.decode_batch(ids, skip_special_tokens=False),
        "plain": [tokenizer.encode(text, add_special_tokens=False).ids for text in TEXTS],
    }


def make_gpt2() -> dict[str, Any]:
    """All 256 bytes, added tokens at the end, and no model/type. Some of those tokens overlap."""
    tokenizer = train_bpe(vocab_size=400, initial_alphabet=pre_tokenizers.ByteLevel.alphabet())
    tokenizer.add_special_tokens([AddedToken("<|endoftext|>", normalized=True)])
    tokenizer.add_tokens(["<b>", "<b><b>", AddedToken(">c", normalized=False)])
    tokenizer.post_processor = processors.TemplateProcessing(
        single="<|endoftext|> $A", special_tokens=[("<|endoftext|>", 400)]
    )
    file = json.loads(tokenizer.to_str())
    del file["model"]["type"]
    write("gpt2/tokenizer.json", json.dumps(file, ensure_ascii=False).encode())
    return bpe_answers(Tokenizer.from_file(str(FOLDER / "gpt2/tokenizer.json")))


def make_smollm() -> dict[str, Any]:
    """Special tokens first, only the bytes that it has seen, and each digit on its own."""
    markers = ["<|endoftext|>", "<|im_start|>", "<|im_end|>"]
    tokenizer = train_bpe(vocab_size=280, special_tokens=markers)
    digits = pre_tokenizers.Digits(individual_digits=True)
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence([digits, tokenizer.pre_tokenizer])
    write("smollm/tokenizer.json", tokenizer.to_str().encode())
    write("smollm/tokenizer_config.json", json.dumps({"chat_template": CHATML}).encode())
    wrapped = PreTrainedTokenizerFast(tokenizer_object=tokenizer, chat_template=CHATML)
    chats = [wrapped.apply_chat_template(chat, add_generation_prompt=True) for chat in CHATS]
    return bpe_answers(tokenizer) | {"chats": chats}


def make_chatglm() -> dict[str, Any]:
    file = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(TRAINING_TEXTS),
        model_writer=file,
        model_type="bpe",
        vocab_size=420,
        byte_fallback=True,
        normalization_rule_name="identity",
        remove_extra_whitespaces=False,
        allow_whitespace_only_pieces=True,
        minloglevel=2,
    )
    write("chatglm/tokenizer.model", file.getvalue())
    model = sentencepiece.SentencePieceProcessor(model_proto=file.getvalue())
    role_ids = {"system": 425, "user": 426, "assistant": 427, "observation": 428}
    chats = []
    for chat in CHATS:
        prompt = [421, 423]
        for message in chat:
            prompt += [role_ids[message["role"]], *model.encode(message.get("metadata", "") + "\n")]
            prompt += model.encode(message["content"])
        chats.append([*prompt, role_ids["assistant"]])
    ids = model.encode(TEXTS)
    decoded = [model.decode(some) for some in ids]
    return {"size": 429, "start": [421, 423], "ids": ids, "decoded": decoded, "chats": chats}


def main() -> None:
    answers = {"gpt2": make_gpt2(), "smollm": make_smollm(), "chatglm": make_chatglm()}
    expected = {"texts": TEXTS, "chats": CHATS, **answers}
    write("expected.json", (json.dumps(expected, separators=(",", ":")) + "\n").encode())


if __name__ == "__main__":
    main()
