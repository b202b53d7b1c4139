#include "workload/streams.hpp"

#include <fmt/format.h>
#include <xxhash.h>

#include <cctype>
#include <cstdlib>
#include <sstream>
#include <utility>

#include "model/outcome.hpp"
#include "os/files.hpp"

namespace uniqbench {
namespace {

struct Source {
  const char* package;
  const char* file;
};

Source source_of(RealStream stream) {
  if (stream != RealStream::metis) return {"wordnet-base", "usr/share/wordnet/data.noun"};
  return {"libmetis-doc", "usr/share/doc/libmetis-dev/examples/graphs/mdual.graph"};
}

/// Each word of each gloss. A gloss follows its line's "|", and a word is a run
/// of ASCII letters, in lower case.
std::vector<std::string> gloss_words(std::istream& lines) {
  std::vector<std::string> words;
  for (std::string line; std::getline(lines, line);) {
    line += ' ';
    std::string word;
    for (std::size_t at = line.find('|'); at < line.size(); ++at) {
      const auto letter = static_cast<unsigned char>(line[at]);
      if (std::isalpha(letter) != 0) {
        word += static_cast<char>(std::tolower(letter));
      } else if (!word.empty()) {
        words.push_back(std::exchange(word, {}));
      }
    }
  }
  return words;
}

std::vector<std::uint64_t> hashes_of(const std::vector<std::string>& words) {
  std::vector<std::uint64_t> keys;
  keys.reserve(words.size());
  for (const std::string& word : words) keys.push_back(XXH3_64bits(word.data(), word.size()));
  return keys;
}

/// Reads a METIS graph: a line with the numbers of vertices and edges, and then each vertex's
/// neighbours.
std::vector<std::uint64_t> neighbour_ids(std::istream& numbers) {
  std::uint64_t vertices = 0;
  std::uint64_t edges = 0;
  numbers >> vertices >> edges;
  std::vector<std::uint64_t> keys;
  for (std::uint64_t id = 0; numbers >> id;) keys.push_back(id);
  if (keys.size() != 2 * edges) keys.clear();
  return keys;
}

}  // namespace

fs::path stream_path(RealStream stream) {
  const char* file = source_of(stream).file;
  const char* root = std::getenv("UNIQBENCH_DATA");
  return fs::path(root != nullptr && *root != '\0' ? root : "/") / file;
}

std::optional<std::string> why_missing(RealStream stream) {
  const fs::path path = stream_path(stream);
  if (fs::exists(path)) return std::nullopt;
  return fmt::format("{} is missing; Debian's {} has it", path.string(), source_of(stream).package);
}

Inputs read_stream(RealStream stream) {
  if (const auto reason = why_missing(stream)) throw CellFailure(Status::unavailable, *reason);
  const fs::path path = stream_path(stream);
  std::istringstream text(read_file(path));
  Inputs inputs{uniq::DType::int64};
  if (stream == RealStream::wordnet_words) {
    const auto words = gloss_words(text);
    inputs.dtype = uniq::DType::string;
    inputs.append_strings(std::vector<std::string_view>(words.begin(), words.end()));
  } else {
    inputs.append(stream == RealStream::metis ? neighbour_ids(text) : hashes_of(gloss_words(text)));
  }
  if (inputs[0].size() == 0) {
    throw CellFailure(Status::unavailable, fmt::format("{} is damaged; reinstall {}", path.string(),
                                                       source_of(stream).package));
  }
  return inputs;
}

}  // namespace uniqbench
