#include "arrow.hpp"

#include <nanobind/ndarray.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/vector.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "arguments.hpp"
#include "process.hpp"

namespace bindings {
namespace {

// Arrow's specification fixes the layout of these three structs.
struct ArrowSchema {
  const char* format;
  const char* name;
  const char* metadata;
  std::int64_t flags;
  std::int64_t n_children;
  ArrowSchema** children;
  ArrowSchema* dictionary;
  void (*release)(ArrowSchema*);
  void* private_data;
};

struct ArrowArray {
  std::int64_t length;
  std::int64_t null_count;
  std::int64_t offset;
  std::int64_t n_buffers;
  std::int64_t n_children;
  const void** buffers;
  ArrowArray** children;
  ArrowArray* dictionary;
  void (*release)(ArrowArray*);
  void* private_data;
};

struct ArrowArrayStream {
  int (*get_schema)(ArrowArrayStream*, ArrowSchema*);
  int (*get_next)(ArrowArrayStream*, ArrowArray*);
  const char* (*get_last_error)(ArrowArrayStream*);
  void (*release)(ArrowArrayStream*);
  void* private_data;
};

/// Stands for the data of a stream that has no chunks, and for all its children.
constexpr ArrowArray no_data{};

[[noreturn]] void malformed(const std::string& fault) {
  throw std::invalid_argument("its Arrow data " + fault);
}

/// An array with its type, or a child of one.
class TypedArray {
 public:
  TypedArray(const ArrowSchema* schema, const ArrowArray* array, nb::object owner)
      : schema_(schema), array_(array), owner_(std::move(owner)) {
    if (array != &no_data && (array->n_children != schema->n_children ||
                              (array->dictionary == nullptr) != (schema->dictionary == nullptr))) {
      malformed("does not match its schema");
    }
  }

  const char* format() const { return schema_->format; }
  const char* name() const { return schema_->name != nullptr ? schema_->name : ""; }
  std::int64_t length() const { return array_->length; }
  std::int64_t offset() const { return array_->offset; }
  std::int64_t buffer_count() const { return array_->n_buffers; }

  /// A producer that has not counted its nulls gives -1 for their number.
  bool has_validity() const {
    return array_->null_count != 0 && array_->n_buffers > 0 && array_->buffers[0] != nullptr;
  }

  std::vector<TypedArray> children() const {
    std::vector<TypedArray> children;
    children.reserve(schema_->n_children);
    for (std::int64_t i = 0; i < schema_->n_children; ++i) {
      children.emplace_back(schema_->children[i], array_ == &no_data ? array_ : array_->children[i],
                            owner_);
    }
    return children;
  }

  std::optional<TypedArray> dictionary() const {
    if (schema_->dictionary == nullptr) return std::nullopt;
    return TypedArray(schema_->dictionary, array_ == &no_data ? array_ : array_->dictionary,
                      owner_);
  }

  /// Returns a view of a buffer. Arrow's interface gives no sizes, so the caller works `bytes` out
  /// from the type.
  nb::ndarray<nb::numpy, const std::uint8_t> buffer(std::int64_t index, std::size_t bytes) const {
    static constexpr std::uint8_t nothing = 0;
    if (bytes == 0) return {&nothing, {0}, owner_};
    if (index < 0 || index >= array_->n_buffers || array_->buffers[index] == nullptr) {
      malformed("lacks buffer " + std::to_string(index));
    }
    return {static_cast<const std::uint8_t*>(array_->buffers[index]), {bytes}, owner_};
  }

 private:
  const ArrowSchema* schema_;
  const ArrowArray* array_;
  nb::object owner_;  ///< The capsules, which release the schema and the array when freed.
};

template <class Struct>
Struct* contents(nb::handle capsule, const char* name) {
  if (PyCapsule_IsValid(capsule.ptr(), name) == 0) {
    malformed(std::string("is not a capsule named ") + name);
  }
  auto* found = static_cast<Struct*>(PyCapsule_GetPointer(capsule.ptr(), name));
  if (found->release == nullptr) malformed("has been consumed already");
  return found;
}

/// Calls one of the stream's getters. Returns the struct that it filled, and a capsule that owns
/// the struct.
template <class Struct>
std::pair<const Struct*, nb::capsule> fetch(ArrowArrayStream* stream,
                                            int (*get)(ArrowArrayStream*, Struct*)) {
  auto fetched = std::make_unique<Struct>();
  int status = 0;
  {
    const WithoutGil released;  // The producer may wait for threads that need the GIL.
    status = get(stream, fetched.get());
  }
  if (status != 0) {
    const char* cause = stream->get_last_error(stream);
    malformed(std::string("could not be fetched: ") + (cause != nullptr ? cause : "unknown error"));
  }
  nb::capsule owner(fetched.get(), [](void* pointer) noexcept {
    const std::unique_ptr<Struct> owned(static_cast<Struct*>(pointer));
    if (owned->release != nullptr) owned->release(owned.get());
  });
  return {fetched.release(), std::move(owner)};
}

TypedArray arrow_array(nb::handle schema, nb::handle array) {
  return {contents<ArrowSchema>(schema, "arrow_schema"), contents<ArrowArray>(array, "arrow_array"),
          nb::make_tuple(schema, array)};
}

/// Reads the stream to its end. A stream without chunks gives one empty chunk of its type.
std::vector<TypedArray> arrow_chunks(nb::handle capsule) {
  auto* stream = contents<ArrowArrayStream>(capsule, "arrow_array_stream");
  const auto [schema, schema_owner] = fetch(stream, stream->get_schema);
  std::vector<TypedArray> chunks;
  while (true) {
    const auto [array, array_owner] = fetch(stream, stream->get_next);
    if (array->release == nullptr) break;
    chunks.emplace_back(schema, array, nb::make_tuple(schema_owner, array_owner));
  }
  if (chunks.empty()) chunks.emplace_back(schema, &no_data, schema_owner);
  return chunks;
}

}  // namespace

void define_arrow(nb::module_& module) {
  nb::class_<TypedArray>(module, "ArrowArray")
      .def_prop_ro("format", &TypedArray::format)
      .def_prop_ro("name", &TypedArray::name)
      .def_prop_ro("length", &TypedArray::length)
      .def_prop_ro("offset", &TypedArray::offset)
      .def_prop_ro("buffer_count", &TypedArray::buffer_count)
      .def_prop_ro("has_validity", &TypedArray::has_validity)
      .def("children", &TypedArray::children)
      .def("dictionary", &TypedArray::dictionary)
      .def("buffer", &TypedArray::buffer);
  module.def("arrow_array", arrow_array, nb::arg().none(), nb::arg().none());
  module.def("arrow_chunks", arrow_chunks, nb::arg().none());
}

}  // namespace bindings
