// Returns the allocators' free memory to the system.
#pragma once

namespace uniqbench {

/// Hands the free pages of our library, of malloc and of TBB's allocator back to the system, so
/// that the next call has to fault in every page that it uses.
void release_free_memory();

}  // namespace uniqbench
