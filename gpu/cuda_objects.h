#pragma once

// Move-only owners of CUDA objects. Only for builds with CUDA.

#include <cuda_runtime_api.h>

#include <memory>

#include "core/time.h"

namespace followspot {

/// Throws, saying what was being done, unless `status` is success.
void check(cudaError_t status, const char* doing);

template <auto destroy>
struct CudaDeleter {
    void operator()(auto* handle) const { destroy(handle); }
};

using DeviceMemory = std::unique_ptr<void, CudaDeleter<cudaFree>>;
using PinnedMemory = std::unique_ptr<void, CudaDeleter<cudaFreeHost>>;
using Stream = std::unique_ptr<CUstream_st, CudaDeleter<cudaStreamDestroy>>;
using Event = std::unique_ptr<CUevent_st, CudaDeleter<cudaEventDestroy>>;
using GraphExec = std::unique_ptr<CUgraphExec_st, CudaDeleter<cudaGraphExecDestroy>>;

DeviceMemory allocate_device(std::size_t bytes);
PinnedMemory allocate_pinned(std::size_t bytes);

enum class StreamPriority { lowest, highest };
Stream make_stream(StreamPriority priority);

enum class EventUse { ordering, timing };
Event make_event(EventUse use);
void record(const Event& event, cudaStream_t stream);
void make_wait(cudaStream_t stream, const Event& event);

/// Never blocks.
bool has_passed(const Event& event);
Duration elapsed(const Event& from, const Event& to);

void synchronise(cudaStream_t stream);

void begin_capture(cudaStream_t stream);
GraphExec end_capture(cudaStream_t stream);
void abandon_capture(cudaStream_t stream);

/// A graph of whatever `enqueue` puts on `stream`. Other threads may go on using CUDA meanwhile.
template <typename Enqueue>
GraphExec capture(cudaStream_t stream, Enqueue enqueue) {
    begin_capture(stream);
    try {
        enqueue();
    } catch (...) {
        abandon_capture(stream);
        throw;
    }
    return end_capture(stream);
}

void launch_graph(const GraphExec& graph, cudaStream_t stream);

}  // namespace followspot
