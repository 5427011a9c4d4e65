#include "engine.h"

#include "assignments/kit/todo.h"
#include "kernels/runtime/error.h"

namespace wick::assignment {

struct Node {};

Value::Value(double /*number*/) { todo("Value's constructor"); }
double Value::number() const { todo("number"); }
double Value::grad() const { todo("grad"); }
void Value::clear_grad() const { todo("clear_grad"); }

Value operator+(const Value& /*a*/, const Value& /*b*/) { todo("a + b"); }
Value operator-(const Value& /*a*/, const Value& /*b*/) { todo("a - b"); }
Value operator*(const Value& /*a*/, const Value& /*b*/) { todo("a * b"); }
Value operator/(const Value& /*a*/, const Value& /*b*/) { todo("a / b"); }
Value operator-(const Value& /*x*/) { todo("-x"); }

Value exp(const Value& /*x*/) { todo("exp"); }
Value log(const Value& /*x*/) { todo("log"); }
Value tanh(const Value& /*x*/) { todo("tanh"); }
Value relu(const Value& /*x*/) { todo("relu"); }
Value pow(const Value& /*x*/, double /*exponent*/) { todo("pow"); }

void backward(const Value& /*result*/) { todo("backward"); }

Value derivative(const Value& /*result*/, const Value& /*input*/) { todo("derivative"); }

}  // namespace wick::assignment
