"""Writes a ChatGLM3 folder of f16 shards as llama.cpp's kind of file, with no tokenizer."""

import json
import math
from pathlib import Path

import gguf
import numpy as np
from shards import open_tensor, shard_of_each

ROWS_AT_ONCE = 1024  # quantizing makes several f32 copies of what it is given


def describe(writer: gguf.GGUFWriter, folder: Path) -> None:
    config = json.loads((folder / "config.json").read_text())
    writer.add_vocab_size(config["padded_vocab_size"])
    writer.add_context_length(config["seq_length"])
    writer.add_block_count(config["num_layers"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["ffn_hidden_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["multi_query_group_num"])
    writer.add_layer_norm_rms_eps(config["layernorm_epsilon"])
    writer.add_rope_dimension_count(config["kv_channels"] // 2)
    writer.add_rope_freq_base(10_000.0 * config.get("rope_ratio", 1))
    writer.add_tokenizer_model("none")


def convert(folder: Path, file: Path, matrix_type: gguf.GGMLQuantizationType) -> None:
    """Holds one converted tensor at a time. Vectors become f32, as llama.cpp needs them."""
    writer = gguf.GGUFWriter(file, "chatglm")
    describe(writer, folder)
    names = [name for name in shard_of_each(folder) if not name.endswith("inv_freq")]
    name_map = gguf.get_tensor_name_map(gguf.MODEL_ARCH.CHATGLM, len(names))

    # The header, with every tensor's size, comes before any of the data.
    plan = []
    for name in names:
        shape = open_tensor(folder, name).get_shape()
        kind = matrix_type if len(shape) == 2 else gguf.GGMLQuantizationType.F32
        in_bytes = gguf.quant_shape_to_byte_shape(shape, kind)
        new_name = name_map.get_name(name.removeprefix("transformer."), (".weight", ".bias"))
        writer.add_tensor_info(new_name, in_bytes, np.dtype(np.uint8), math.prod(in_bytes), kind)
        plan.append((name, kind, in_bytes))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_ti_data_to_file()

    for name, kind, in_bytes in plan:
        data = np.empty(in_bytes, np.uint8)
        if data.ndim == 1:
            data[:] = gguf.quantize(open_tensor(folder, name)[:], kind).view(np.uint8)
        else:
            for start in range(0, len(data), ROWS_AT_ONCE):
                rows = slice(start, min(start + ROWS_AT_ONCE, len(data)))
                data[rows] = gguf.quantize(open_tensor(folder, name)[rows], kind).view(np.uint8)
        writer.write_tensor_data(data)
    writer.close()
