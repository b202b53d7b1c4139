// The socket between the parent and a worker. A packet holds text, and can pass file descriptors.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "os/files.hpp"

namespace uniqbench {

/// The descriptor at which a worker finds its end of the socket.
inline constexpr int worker_socket_fd = 3;

struct Packet {
  std::string text;
  std::vector<Descriptor> files;
  pid_t sender = 0;  ///< Stays 0 unless `ask_for_senders` was called on the socket.
};

/// Makes the kernel attach the sender's process id to each packet that the socket receives.
void ask_for_senders(const Descriptor& socket);

/// Returns false if the other side has closed the socket.
bool send_packet(const Descriptor& socket, std::string text, const std::vector<int>& files = {});

/// Waits for a packet. Returns nothing if the other side has closed the socket.
std::optional<Packet> receive_packet(const Descriptor& socket);

}  // namespace uniqbench
