// A fork copies TBB's locks without the threads that hold them, so a child that enters TBB can wait
// for ever. Any library in the parent may have started TBB, and TBB offers no way to ask.
#pragma once

namespace uniq::detail {

/// Whether this process may enter TBB. A forked child may only if its parent is known to have had a
/// single thread, and could use TBB itself. The answer never changes within a process.
bool tbb_is_safe();

}  // namespace uniq::detail
