// The last steps to a code, for all devices. Like formulas.h, which must come before it, it is
// included inside each device's namespace.

/// A whole number held to 0 to 255.
WICK_FORMULA Real to_byte(Real code) { return math::min(math::max(code, 0), 255); }

/// The code of a sum of `job`, for the next layer.
WICK_FORMULA Real requantize(const Int8Linear& job, Real sum, Real bias, Real scale) {
  const Real steps = (sum + bias) * scale;
  const float step = job.out_coding.scale;
  // ReLU is the same at every scale, but GELU needs the real value.
  const Real activated = is_gelu(job.activation)
                             ? formula::activate(job.activation, steps * step) * (1 / step)
                             : formula::activate(job.activation, steps);
  return to_byte(math::round(activated) + static_cast<float>(job.out_coding.zero_point));
}
