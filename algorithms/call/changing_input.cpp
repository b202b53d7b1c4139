#include "call/changing_input.hpp"

#include "uniq/errors.hpp"

void uniq::detail::throw_input_changed() {
  throw InputChanged("the input changed during the call");
}
