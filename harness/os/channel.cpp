#include "os/channel.hpp"

#include <sys/socket.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <stdexcept>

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
  alignas(cmsghdr)
      std::array<char, CMSG_SPACE(max_files * sizeof(int)) + CMSG_SPACE(sizeof(ucred))> control{};
  msghdr header{};
};

}  // namespace

void ask_for_senders(const Descriptor& socket) {
  const int yes = 1;
  setsockopt(socket.get(), SOL_SOCKET, SO_PASSCRED, &yes, sizeof yes);
}

bool send_packet(const Descriptor& socket, std::string text, const std::vector<int>& files) {
  Envelope envelope(text);
  if (files.size() > max_files) throw std::logic_error("too many files for one packet");
  envelope.header.msg_controllen = files.empty() ? 0 : CMSG_SPACE(files.size() * sizeof(int));
  if (!files.empty()) {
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
  for (cmsghdr* part = CMSG_FIRSTHDR(&envelope.header); part != nullptr;
       part = CMSG_NXTHDR(&envelope.header, part)) {
    if (part->cmsg_type == SCM_CREDENTIALS) {
      ucred sender{};
      std::memcpy(&sender, CMSG_DATA(part), sizeof sender);
      packet.sender = sender.pid;
    } else if (part->cmsg_type == SCM_RIGHTS) {
      std::vector<int> files((part->cmsg_len - CMSG_LEN(0)) / sizeof(int));
      std::memcpy(files.data(), CMSG_DATA(part), files.size() * sizeof(int));
      for (const int file : files) packet.files.emplace_back(file);
    }
  }
  return packet;
}

}  // namespace uniqbench
