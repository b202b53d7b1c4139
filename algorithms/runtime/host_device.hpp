#pragma once

/// Marks code that both the host and the device run.
#ifdef __CUDACC__
#define UNIQ_HOST_DEVICE __host__ __device__
#else
#define UNIQ_HOST_DEVICE
#endif
