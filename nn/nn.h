#pragma once

// Every op, layer, loss and model.

#include "autograd/ops.h"
#include "nn/convolution.h"
#include "nn/layers.h"
#include "nn/linear.h"
#include "nn/loss.h"
#include "nn/models/cnn.h"
#include "nn/models/decoder.h"
#include "nn/models/lite_transformer.h"
#include "nn/models/mlp.h"
#include "nn/sequential.h"
#include "nn/state.h"
