"""Loads a ChatGLM3, Llama or GPT-2 folder into transformers, and compares its logits in f32 with
those of `wick forward`.

python tests/pytorch/check_decoder.py build/release/bin/wick FOLDER...
"""

import json
import sys
from pathlib import Path

import torch
import transformers
from check_model import wick_logits
from safetensors.torch import load_file

INV_FREQ = "transformer.rotary_pos_emb.inv_freq"  # ChatGLM3 stores it, and never reads its values


def glm_names(layers):
    """For each parameter of ChatGLM3, those of GlmForCausalLM that hold its rows, in order."""
    names = {
        "embedding.word_embeddings.weight": ["model.embed_tokens.weight"],
        "encoder.final_layernorm.weight": ["model.norm.weight"],
        "output_layer.weight": ["lm_head.weight"],
    }
    in_layer = {
        "input_layernorm.weight": ["input_layernorm.weight"],
        "self_attention.query_key_value.weight": [f"self_attn.{x}_proj.weight" for x in "qkv"],
        "self_attention.query_key_value.bias": [f"self_attn.{x}_proj.bias" for x in "qkv"],
        "self_attention.dense.weight": ["self_attn.o_proj.weight"],
        "post_attention_layernorm.weight": ["post_attention_layernorm.weight"],
        "mlp.dense_h_to_4h.weight": ["mlp.gate_up_proj.weight"],
        "mlp.dense_4h_to_h.weight": ["mlp.down_proj.weight"],
    }
    for i in range(layers):
        for name, parts in in_layer.items():
            names[f"encoder.layers.{i}.{name}"] = [f"model.layers.{i}.{part}" for part in parts]
    return {f"transformer.{name}": parts for name, parts in names.items()}


def untrained_glm(config):
    """ChatGLM3's own code is not in transformers, but GlmForCausalLM computes the same."""
    return transformers.GlmForCausalLM(
        transformers.GlmConfig(
            vocab_size=config["padded_vocab_size"],
            hidden_size=config["hidden_size"],
            intermediate_size=config["ffn_hidden_size"],
            num_hidden_layers=config["num_layers"],
            num_attention_heads=config["num_attention_heads"],
            num_key_value_heads=config["multi_query_group_num"],
            head_dim=config["kv_channels"],
            max_position_embeddings=config["seq_length"],
            rms_norm_eps=config["layernorm_epsilon"],
            rope_parameters={
                "rope_type": "default",
                "rope_theta": 10_000.0 * config.get("rope_ratio", 1),
                "partial_rotary_factor": 0.5,
            },
            pad_token_id=None,  # it would stop the gradient of that token's embedding
            eos_token_id=None,
        )
    )


def read_tensors(folder):
    tensors = {}
    for file in folder.glob("model*.safetensors"):
        tensors |= load_file(file)
    if not tensors:
        for file in folder.glob("pytorch_model*.bin"):
            tensors |= torch.load(file, weights_only=True)
    return tensors


def require_none(folder, missing, unexpected):
    if missing or unexpected:
        sys.exit(f"{folder}: missing keys {sorted(missing)}, unexpected keys {sorted(unexpected)}")


def open_glm(folder, config):
    tensors, names = read_tensors(folder), glm_names(config["num_layers"])
    tensors.pop(INV_FREQ, None)
    require_none(folder, names.keys() - tensors.keys(), tensors.keys() - names.keys())
    model, state = untrained_glm(config), {}
    for name, parts in names.items():
        rows = [len(model.get_parameter(part)) for part in parts]
        state.update(zip(parts, tensors[name].split(rows), strict=True))
    model.load_state_dict(state)
    return model.eval()


def open_decoder(folder):
    """The folder's model in f32, without dropout."""
    config = json.loads((folder / "config.json").read_text())
    if config["model_type"] == "chatglm":
        return open_glm(folder, config)
    model, report = transformers.AutoModelForCausalLM.from_pretrained(
        folder, dtype=torch.float32, output_loading_info=True
    )
    require_none(folder, report["missing_keys"], report["unexpected_keys"])
    return model


@torch.no_grad()
def relative_difference(wick, folder):
    model = open_decoder(folder)
    ids = torch.randint(model.config.vocab_size, (2, min(model.config.max_position_embeddings, 70)))
    expected, logits = model(ids).logits, wick_logits(wick, folder, ids)
    if logits.shape != expected.shape:
        sys.exit(f"{folder}: the logits are {list(logits.shape)}, not {list(expected.shape)}")
    return ((logits - expected).abs().max() / expected.abs().max()).item()


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    torch.manual_seed(0)
    transformers.logging.disable_progress_bar()
    errors = {folder: relative_difference(sys.argv[1], Path(folder)) for folder in sys.argv[2:]}
    for folder, error in errors.items():
        print(f"{folder}: the logits differ by at most {error:.1e} of the largest")
    sys.exit(0 if all(error <= 1e-4 for error in errors.values()) else 1)
