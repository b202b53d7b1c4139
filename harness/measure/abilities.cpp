#include "measure/abilities.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <nlohmann/json.hpp>

#include "measure/worker.hpp"

namespace uniqbench {
namespace {

using Entry = Abilities::Entry;

/// peers/libraries has their code. They are named here so that they are listed without a Python.
std::vector<Entry> known_peers() {
  const auto cpu = uniq::Device::cpu;
  return {
      {"numpy", "NumPy's numpy.unique", cpu, "", true},
      {"numpy_sort", "NumPy's sort and a mask, for the values alone", cpu, "", true},
      {"pandas", "pandas.factorize and numpy.bincount", cpu, "", true},
      {"arrow", "Arrow's dictionary_encode and numpy.bincount", cpu, "", true},
      {"polars", "Polars' unique or group_by, and a join for the inverse", cpu, "", true, true},
      {"polars_rank", "Polars' dense rank as the inverse, and numpy.bincount", cpu, "", true, true},
      {"tensorflow", "TensorFlow's tf.unique_with_counts on the CPU", cpu, "", true},
      {"torch", "PyTorch's torch.unique on the CPU", cpu, "", true},
      {"torch_cuda", "PyTorch's torch.unique on the GPU", uniq::Device::cuda, "", true},
      {"cupy", "CuPy's cupy.unique", uniq::Device::cuda, "", true}};
}

std::string python() {
  const char* value = std::getenv(python_variable);
  return value != nullptr ? value : "";
}

WorkerCommand python_worker() {
  const fs::path script = fs::read_symlink("/proc/self/exe").parent_path() / "peers" / "worker.py";
  // Huge pages for what the peers take from malloc, as our own blocks have.
  return {python(), {python(), "-B", script.string()}, {"GLIBC_TUNABLES=glibc.malloc.hugetlb=1"}};
}

Abilities built_in() {
  const Json reply = Worker(own_worker(), {}, 0).describe();
  const Json& gpu = reply.at("gpu");
  const std::string no_gpu = gpu.at("reason");
  Abilities abilities{
      {},
      {{no_gpu.empty(), no_gpu, gpu.at("name"), gpu.at("driver"), gpu.at("memory_bytes")},
       gpu.at("l2_bytes"),
       gpu.at("bytes_per_second")}};
  for (const Json& entry : reply.at("backends")) {
    abilities.backends.push_back({entry.at("name"), entry.at("description"),
                                  parse_name<uniq::Device>(entry.at("device").get<std::string>()),
                                  entry.at("reason")});
  }
  return abilities;
}

/// Fills in what the Python says of each.
void ask_python(std::vector<Entry>& peers) {
  const auto refuse_all = [&](const std::string& reason) {
    for (Entry& peer : peers) peer.unavailable = reason;
  };
  if (python().empty()) {
    refuse_all(fmt::format("set {} to a Python that has it", python_variable));
    return;
  }
  try {
    const Json reply = Worker(python_worker(), {}, 0).describe();
    for (const Json& entry : reply.at("backends")) {
      const auto peer = std::ranges::find(peers, entry.at("name").get<std::string>(), &Entry::name);
      if (peer == peers.end()) continue;
      peer->unavailable = entry.at("reason");
      peer->version = entry.at("version");
    }
  } catch (const CellFailure& failure) {
    refuse_all(fmt::format("{}={} does not run the peers' worker: {}", python_variable, python(),
                           failure.what()));
  }
}

}  // namespace

std::vector<std::string> Abilities::names() const {
  std::vector<std::string> result(backends.size());
  std::ranges::transform(backends, result.begin(), &Entry::name);
  return result;
}

const Entry& Abilities::find(const std::string& name) const {
  return backends.at(std::ranges::find(backends, name, &Entry::name) - backends.begin());
}

Abilities ask_abilities() {
  Abilities abilities;
  try {
    abilities = built_in();
  } catch (const CellFailure& failure) {
    throw EnvironmentError(
        fmt::format("cannot start a worker from /proc/self/exe: {}", failure.what()));
  }
  std::vector<Entry> peers = known_peers();
  ask_python(peers);
  for (Entry& peer : peers) {
    if (peer.device == uniq::Device::cuda && !abilities.gpu.available) {
      peer.unavailable = abilities.gpu.reason;
    }
    abilities.backends.push_back(std::move(peer));
  }
  return abilities;
}

WorkerCommand worker_command(const Entry& entry) {
  return entry.in_python ? python_worker() : own_worker();
}

}  // namespace uniqbench
