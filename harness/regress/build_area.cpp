#include "regress/build_area.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <xxhash.h>

#include <cstdlib>

#include "os/git.hpp"
#include "os/staged_file.hpp"
#include "text/errors.hpp"

namespace uniqbench {
namespace {

fs::path cache_folder() {
  for (const auto& [name, below] : {std::pair{"UNIQBENCH_CACHE", ""},
                                    {"XDG_CACHE_HOME", "uniqbench"},
                                    {"HOME", ".cache/uniqbench"}}) {
    const char* value = std::getenv(name);
    if (value != nullptr && *value != '\0') return fs::path(value) / below;
  }
  throw InputError("HOME is not set, so name a folder for the builds in UNIQBENCH_CACHE");
}

Descriptor create(const fs::path& file) {
  Descriptor fd(open(file.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
  if (!fd) throw EnvironmentError(with_errno("cannot write " + file.string()));
  return fd;
}

}  // namespace

bool stays_inside(const fs::path& path) {
  return !path.empty() && path.is_relative() && *path.lexically_normal().begin() != "..";
}

BuildArea::BuildArea(const Repository& repository, const std::function<void()>& on_wait)
    : repository_(repository) {
  const std::string root = repository.root().string();
  folder_ = cache_folder() / fmt::format("regress-{:016x}", XXH3_64bits(root.data(), root.size()));
  make_folder(folder_);
  folder_ = fs::canonical(folder_);
  lock_ = create(folder_ / "lock");
  if (flock(lock_.get(), LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) return;
  on_wait();
  flock(lock_.get(), LOCK_EX);
}

// Each side has its own checkout, because a product may load libraries that were built beside it.
// The checkout is always new, because a makefile that misses a dependency would keep stale code.
BuiltRevision BuildArea::build(const std::string& commit, const std::string& side,
                               const Recipe& recipe) const {
  const fs::path checkout = folder_ / side;
  fs::remove_all(checkout);
  const Descriptor log = create(log_of(side));
  repository_.check_out(commit, checkout);

  const fs::path folder = checkout / repository_.prefix();
  const Descriptor no_input(open("/dev/null", O_RDONLY | O_CLOEXEC));
  ChildSetup setup = outside_hooks(folder);
  setup.streams = {no_input.get(), log.get(), log.get()};
  if (Child({"sh", "-c", recipe.command}, setup).wait() != 0) {
    throw CannotTest(
        fmt::format("{} does not build; the whole log is {}", commit, log_of(side).string()));
  }
  const fs::path product = (folder / recipe.product).lexically_normal();
  if (!fs::is_regular_file(product)) {
    throw CannotTest(
        fmt::format("the build of {} made no file {}", commit, recipe.product.string()));
  }
  if (!stays_inside(fs::relative(product, checkout))) {
    throw InputError(fmt::format("{} leads out of the checkout, so both sides could be one file",
                                 recipe.product.string()));
  }
  return {folder, product};
}

}  // namespace uniqbench
