"""Writes tiny language models with random weights, in folders as they are published, to
tests/fixtures/decoders. Beside each is what transformers computes with it in f32.

python tests/pytorch/make_decoder_fixtures.py
"""

import json
import shutil
from pathlib import Path

import torch
import transformers
from check_decoder import INV_FREQ, glm_names, open_decoder, untrained_glm
from safetensors.torch import save_file

DECODERS = Path(__file__).parent.parent / "fixtures/decoders"
VOCABULARY, LAYERS, CONTEXT = 300, 2, 64
METADATA = {"format": "pt"}

GLM_CONFIG = {
    "model_type": "chatglm",
    "architectures": ["ChatGLMModel"],
    "add_bias_linear": False,
    "add_qkv_bias": True,
    "apply_query_key_layer_scaling": True,
    "apply_residual_connection_post_layernorm": False,
    "attention_dropout": 0.0,
    "attention_softmax_in_fp32": True,
    "bias_dropout_fusion": True,
    "ffn_hidden_size": 72,  # not a whole number of 16-lane vectors
    "fp32_residual_connection": False,
    "hidden_dropout": 0.0,
    "hidden_size": 48,
    "kv_channels": 12,
    "layernorm_epsilon": 1e-5,
    "multi_query_attention": True,
    "multi_query_group_num": 2,
    "num_attention_heads": 4,
    "num_layers": LAYERS,
    "original_rope": True,
    "padded_vocab_size": VOCABULARY,
    "post_layer_norm": True,
    "rmsnorm": True,
    "seq_length": CONTEXT,
    "use_cache": True,
    "torch_dtype": "float16",
    "transformers_version": "4.30.2",
    "tie_word_embeddings": False,
    "eos_token_id": 2,
    "pad_token_id": 0,
}


@torch.no_grad()
def randomized(model):
    """With the usual small weights, attention is nearly uniform and GELU nearly linear, which would
    hide mistakes in both. The embeddings stay small, so that the norms' epsilon matters."""
    for name, parameter in model.named_parameters():
        if name.endswith("bias"):
            parameter.normal_(0, 0.2)
        elif parameter.dim() == 1:
            parameter.normal_(1, 0.2)
        elif any(table in name for table in ("embed_tokens", "wte", "wpe")):
            parameter.normal_(0, 0.1)
        else:
            parameter.normal_(0, 1.3 * model.config.hidden_size**-0.5)
    return model


def write_json(file, content):
    file.write_text(json.dumps(content, indent=2) + "\n")


def write_glm_shards(folder, tensors, stem, suffix, save):
    folder.mkdir()
    write_json(folder / "config.json", GLM_CONFIG)
    names, weight_map = list(tensors), {}
    middle = len(names) // 2  # inside a layer, as in the published shards
    for number, part in enumerate([names[:middle], names[middle:]], start=1):
        file = f"{stem}-{number:05}-of-00002.{suffix}"
        save({name: tensors[name] for name in part}, folder / file)
        weight_map |= dict.fromkeys(part, file)
    metadata = {"total_size": sum(tensor.nbytes for tensor in tensors.values())}
    index = {"metadata": metadata, "weight_map": weight_map}
    write_json(folder / f"{stem}.{suffix}.index.json", index)


def write_expected(name, names=None):
    """Reads the folder back, so that the weights are rounded as stored. `names` maps the published
    name of each gradient to the parameters that hold its rows."""
    model = open_decoder(DECODERS / name)
    ids = torch.randint(VOCABULARY, (2, 12))
    ids[1, 3] = ids[0, 5]  # a repeated token sums two gradients in one row
    result = model(ids, labels=ids)
    result.loss.backward()
    expected = {"input": ids, "logits": result.logits.detach(), "loss": result.loss.detach()}
    for published, parts in (names or {}).items():
        expected[f"grad.{published}"] = torch.cat([model.get_parameter(p).grad for p in parts])
    save_file(expected, DECODERS / f"{name}.expected.safetensors")


def glm():
    state, names = randomized(untrained_glm(GLM_CONFIG)).half().state_dict(), glm_names(LAYERS)
    tensors = {name: torch.cat([state[part] for part in parts]) for name, parts in names.items()}
    rotated = GLM_CONFIG["kv_channels"] // 2
    tensors[INV_FREQ] = (10_000 ** (-torch.arange(0, rotated, 2) / rotated)).half()
    write_glm_shards(
        DECODERS / "glm", tensors, "model", "safetensors", lambda *a: save_file(*a, METADATA)
    )
    write_glm_shards(DECODERS / "glm_bin", tensors, "pytorch_model", "bin", torch.save)
    write_expected("glm", names)


def write_llama(name, dtype, **options):
    config = transformers.LlamaConfig(
        vocab_size=VOCABULARY,
        num_hidden_layers=LAYERS,
        max_position_embeddings=CONTEXT,
        num_key_value_heads=2,
        rope_theta=100_000.0,
        **options,
    )
    model = randomized(transformers.LlamaForCausalLM(config)).to(dtype)
    model.save_pretrained(DECODERS / name)
    return model


def llama():
    model = write_llama(
        "llama",
        torch.bfloat16,
        hidden_size=48,
        intermediate_size=88,
        num_attention_heads=6,
        rms_norm_eps=1e-5,
        tie_word_embeddings=True,
    )
    write_expected("llama", {name: [name] for name, _ in model.named_parameters()})


def llama_untied():
    write_llama(
        "llama_untied",
        torch.float32,
        hidden_size=24,
        intermediate_size=40,
        num_attention_heads=4,
        head_dim=10,
        attention_bias=True,
        mlp_bias=True,
        tie_word_embeddings=False,
    )
    write_expected("llama_untied")


def gpt2():
    """The published file is older than save_pretrained's layout: it has no prefix on its names, and
    it holds each block's causal mask."""
    config = transformers.GPT2Config(
        architectures=["GPT2LMHeadModel"],
        vocab_size=VOCABULARY,
        n_positions=CONTEXT,
        n_ctx=CONTEXT,
        n_embd=24,
        n_layer=LAYERS,
        n_head=3,
        bos_token_id=VOCABULARY - 1,
        eos_token_id=VOCABULARY - 1,
    )
    weights = randomized(transformers.GPT2Model(config)).state_dict()
    masks = {f"h.{i}.attn.bias": torch.ones(1, 1, CONTEXT, CONTEXT).tril() for i in range(LAYERS)}
    config.save_pretrained(DECODERS / "gpt2")
    save_file(weights | masks, DECODERS / "gpt2/model.safetensors", METADATA)
    write_expected("gpt2", {name: [f"transformer.{name}"] for name in weights})


if __name__ == "__main__":
    transformers.logging.disable_progress_bar()
    shutil.rmtree(DECODERS, ignore_errors=True)
    DECODERS.mkdir()
    for seed, make in enumerate([glm, llama, llama_untied, gpt2]):
        torch.manual_seed(seed)
        make()
