"""SentencePiece's side of the tokenizer benchmark. It answers as pytorch_peer.py does."""

import io
import sys
import time
from pathlib import Path

import sentencepiece


def main() -> None:
    file, threads = sys.argv[1:]
    texts = Path(file).read_text(encoding="utf-8").lower().split("\n")
    print(sentencepiece.__version__, flush=True)
    for _ in sys.stdin:
        start = time.perf_counter()
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(texts),
            model_writer=io.BytesIO(),
            model_type="bpe",
            vocab_size=10_000,
            max_sentence_length=1 << 20,
            num_threads=int(threads),
            minloglevel=2,
        )
        print(time.perf_counter() - start, flush=True)


if __name__ == "__main__":
    main()
