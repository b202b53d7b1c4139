#include "measure/channel.hpp"

#include <sys/socket.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <nlohmann/json.hpp>

namespace uniqbench {
namespace {

constexpr std::size_t max_packet_bytes = std::size_t{1} << 16;
constexpr std::size_t max_files = 3;

/// The buffers of one sendmsg or recvmsg.
struct Envelope {
  explicit Envelope(std::string& text) : data{text.data(), text.size()} {
    header.msg_iov = &data;
    header.msg_iovlen = 1;
    header.msg_control = control.data();
    header.msg_controllen = control.size();
  }

  iovec data;
  alignas(cmsghdr) std::array<char, CMSG_SPACE(max_files * sizeof(int))> control{};
  msghdr header{};
};

}  // namespace

bool send_packet(const Descriptor& socket, const Json& message, const std::vector<int>& files) {
  std::string text = message.dump(-1, ' ', false, Json::error_handler_t::replace);
  Envelope envelope(text);
  if (files.size() > max_files) throw std::logic_error("too many files for one packet");
  if (files.empty()) {
    envelope.header.msg_controllen = 0;
  } else {
    cmsghdr* rights = CMSG_FIRSTHDR(&envelope.header);
    rights->cmsg_level = SOL_SOCKET;
    rights->cmsg_type = SCM_RIGHTS;
    rights->cmsg_len = CMSG_LEN(files.size() * sizeof(int));
    std::memcpy(CMSG_DATA(rights), files.data(), files.size() * sizeof(int));
  }
  return TEMP_FAILURE_RETRY(sendmsg(socket.get(), &envelope.header, MSG_NOSIGNAL)) >= 0;
}

std::optional<Packet> receive_packet(const Descriptor& socket) {
  Packet packet{std::string(max_packet_bytes, '\0'), {}};
  Envelope envelope(packet.text);
  const auto got = TEMP_FAILURE_RETRY(recvmsg(socket.get(), &envelope.header, MSG_CMSG_CLOEXEC));
  if (got <= 0) return std::nullopt;
  packet.text.resize(static_cast<std::size_t>(got));
  if (const cmsghdr* rights = CMSG_FIRSTHDR(&envelope.header)) {
    std::array<int, max_files> files{};
    const std::size_t bytes = rights->cmsg_len - CMSG_LEN(0);
    std::memcpy(files.data(), CMSG_DATA(rights), bytes);
    for (std::size_t i = 0; i < bytes / sizeof(int); ++i) packet.files.emplace_back(files.at(i));
  }
  return packet;
}

}  // namespace uniqbench
