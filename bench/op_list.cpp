#include "bench/op_list.h"

#include "nn/nn.h"

namespace wick::bench {
namespace {

#define OP(name, call, pytorch)                            \
  Op {                                                     \
    name, [](const OpInputs& in) { return call; }, pytorch \
  }
#define UNARY(name) OP(#name, name(in.x), "torch." #name "(x)")
#define BINARY(name) OP(#name, name(in.x, in.y), "torch." #name "(x, y)")

std::vector<Op> elementwise_ops() {
  return {BINARY(add),
          BINARY(subtract),
          BINARY(multiply),
          BINARY(divide),
          BINARY(pow),
          BINARY(maximum),
          BINARY(minimum),
          UNARY(abs),
          UNARY(square),
          UNARY(sqrt),
          UNARY(rsqrt),
          UNARY(reciprocal),
          UNARY(exp),
          UNARY(log),
          UNARY(sin),
          UNARY(cos),
          UNARY(erf),
          UNARY(sign),
          UNARY(round),
          UNARY(floor),
          UNARY(ceil),
          UNARY(tanh),
          UNARY(sigmoid),
          UNARY(relu),
          OP("clone", clone(in.x), "x.clone(memory_format=torch.contiguous_format)"),
          OP("negate", -in.x, "-x"),
          OP("times a number", in.x * 3, "x * 3"),
          OP("gelu", gelu(in.x), "F.gelu(x)"),
          OP("gelu_tanh", gelu_tanh(in.x), "F.gelu(x, approximate='tanh')"),
          OP("silu", silu(in.x), "F.silu(x)"),
          OP("swiglu", swiglu(in.x, in.x), "F.silu(x) * x"),
          OP("clamp", clamp(in.x, 0.75, 1.25), "x.clamp(0.75, 1.25)"),
          OP("where", where(in.mask, in.x, in.y), "torch.where(mask, x, y)"),
          OP("less", in.x < in.y, "x < y"),
          OP("equal", in.x == in.y, "x == y"),
          OP("logical_and", logical_and(in.mask, in.mask), "mask.logical_and(mask)"),
          OP("logical_or", logical_or(in.mask, in.mask), "mask.logical_or(mask)"),
          OP("logical_not", logical_not(in.mask), "mask.logical_not()"),
          OP("add integers", in.picks + in.picks, "picks + picks"),
          OP("to bf16", to(in.x, DType::bf16), "x.bfloat16()"),
          OP("to i64", to(in.x, DType::i64), "x.long()"),
          OP("dropout", dropout(in.x, 0.1), "F.dropout(x, 0.1)"),
          OP("fake_quantize", fake_quantize(in.x, 0.0078125, 0, kInt8Codes),
             "torch.fake_quantize_per_tensor_affine(x, 0.0078125, 0, -128, 127)")};
}

std::vector<Op> reducing_ops() {
  return {
      UNARY(sum),
      UNARY(mean),
      UNARY(var),
      UNARY(amax),
      UNARY(amin),
      UNARY(argmax),
      UNARY(argmin),
      OP("sum of rows", sum(in.x, {1}), "x.sum(1)"),
      OP("sum of columns", sum(in.x, {0}), "x.sum(0)"),
      OP("sum of bools", sum(in.mask), "mask.sum()"),
      OP("var of rows", var(in.x, {1}), "x.var(1)"),
      OP("amax of rows", amax(in.x, {1}), "x.amax(1)"),
      OP("amax of columns", amax(in.x, {0}), "x.amax(0)"),
      OP("argmax of rows", argmax(in.x, 1), "x.argmax(1)"),
      OP("argmax of columns", argmax(in.x, 0), "x.argmax(0)"),
      OP("softmax", softmax(in.x), "x.softmax(1)"),
      OP("softmax of columns", softmax(in.x, 0), "x.softmax(0)"),
      OP("log_softmax", log_softmax(in.x), "x.log_softmax(1)"),
      OP("cross_entropy", cross_entropy(in.x, in.ids), "F.cross_entropy(x, ids)"),
      OP("mse_loss", mse_loss(in.x, expand(in.y, in.x.shape())), "F.mse_loss(x, y.expand_as(x))"),
      OP("layer_norm", layer_norm(in.x, in.row, in.row), "F.layer_norm(x, row.shape, row, row)"),
      OP("rms_norm", rms_norm(in.x, in.row), "F.rms_norm(x, row.shape, row, 1e-5)")};
}

std::vector<Op> moving_ops() {
  return {OP("transpose", contiguous(transpose(in.x)), "x.T.contiguous()"),
          OP("reshape", reshape(in.x, {-1}), "x.reshape(-1)"),
          OP("slice", slice(in.x, 1, 1, kEnd, 2), "x[:, 1::2]"),
          OP("select", select(in.x, 0, 2), "x[2]"),
          OP("split", split(in.x, 5, 1)[1], "x.split(5, 1)[1]"),
          OP("cat", cat({in.x, in.x}, 1), "torch.cat([x, x], 1)"),
          OP("stack", stack({in.x, in.x}), "torch.stack([x, x])"),
          OP("gather", gather(in.x, 1, in.picks), "x.gather(1, picks)"),
          OP("index_select", index_select(in.x, 1, in.ids), "x.index_select(1, ids)"),
          OP("embedding", embedding(in.ids, in.x), "F.embedding(ids, x)")};
}

Tensor causal_attention(const Tensor& qkv) {
  return attention(nn::pack(qkv), {.heads = 4, .causal = true});
}

std::vector<Op> layer_ops() {
  return {OP("matmul", matmul(in.x, transpose(in.weight)), "x @ weight.T"),
          OP("matmul by a vector", matmul(in.x, in.row), "x @ row"),
          OP("batched matmul", matmul(in.qkv, transpose(in.qkv)), "qkv @ qkv.mT"),
          OP("linear", linear(in.x, in.weight), "F.linear(x, weight)"),
          OP("attention", causal_attention(in.qkv), "attention(qkv, heads=4)"),
          OP("mean_over_tokens", mean_over_tokens(nn::pack(in.qkv)), "qkv.mean(1)"),
          OP("rotary", rotary(in.x, in.ids, {.head_size = 32, .turned = 32}), "rotary(x, ids, 32)"),
          OP("conv2d", conv2d(in.images, in.filters, {}, {.padding = 1}),
             "F.conv2d(images, filters, padding=1)"),
          OP("max_pool2d", max_pool2d(in.images, 2), "F.max_pool2d(images, 2)"),
          OP("avg_pool2d", avg_pool2d(in.images, 2), "F.avg_pool2d(images, 2)")};
}

}  // namespace

std::vector<Op> all_ops() {
  std::vector<Op> ops;
  for (const auto& group : {elementwise_ops(), reducing_ops(), moving_ops(), layer_ops()})
    ops.insert(ops.end(), group.begin(), group.end());
  return ops;
}

}  // namespace wick::bench
