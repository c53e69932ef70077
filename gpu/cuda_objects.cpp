#include "gpu/cuda_objects.h"

#include "core/error.h"

namespace followspot {

void check(cudaError_t status, const char* doing) {
    if (status == cudaSuccess) return;
    cudaGetLastError();  // An error that is not sticky must not be reported again by the next launch.
    fail("CUDA failed while ", doing, ": ", cudaGetErrorString(status));
}

DeviceMemory allocate_device(std::size_t bytes) {
    void* memory = nullptr;
    check(cudaMalloc(&memory, bytes), text("allocating ", bytes >> 20, " MiB").c_str());
    return DeviceMemory(memory);
}

PinnedMemory allocate_pinned(std::size_t bytes) {
    void* memory = nullptr;
    check(cudaMallocHost(&memory, bytes), "allocating pinned memory");
    return PinnedMemory(memory);
}

Stream make_stream(StreamPriority priority) {
    int lowest = 0, highest = 0;
    check(cudaDeviceGetStreamPriorityRange(&lowest, &highest), "reading stream priorities");
    cudaStream_t stream = nullptr;
    check(cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking,
                                       priority == StreamPriority::lowest ? lowest : highest),
          "creating a stream");
    return Stream(stream);
}

Event make_event(EventUse use) {
    cudaEvent_t event = nullptr;
    check(cudaEventCreateWithFlags(&event, use == EventUse::timing ? cudaEventDefault : cudaEventDisableTiming),
          "creating an event");
    return Event(event);
}

void record(const Event& event, cudaStream_t stream) {
    check(cudaEventRecord(event.get(), stream), "recording an event");
}

void make_wait(cudaStream_t stream, const Event& event) {
    check(cudaStreamWaitEvent(stream, event.get()), "ordering streams");
}

bool has_passed(const Event& event) {
    const cudaError_t status = cudaEventQuery(event.get());
    if (status != cudaErrorNotReady) check(status, "running the network");
    return status == cudaSuccess;
}

Duration elapsed(const Event& from, const Event& to) {
    float ms = 0;
    check(cudaEventElapsedTime(&ms, from.get(), to.get()), "reading a time");
    return from_ms(ms);
}

void synchronise(cudaStream_t stream) {
    check(cudaStreamSynchronize(stream), "waiting for the GPU");
}

void begin_capture(cudaStream_t stream) {
    check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal), "starting a graph");
}

GraphExec end_capture(cudaStream_t stream) {
    cudaGraph_t captured = nullptr;
    check(cudaStreamEndCapture(stream, &captured), "capturing a graph");
    const std::unique_ptr<CUgraph_st, CudaDeleter<cudaGraphDestroy>> graph(captured);
    cudaGraphExec_t executable = nullptr;
    check(cudaGraphInstantiate(&executable, graph.get(), 0), "preparing a graph");
    return GraphExec(executable);
}

void abandon_capture(cudaStream_t stream) {
    cudaGraph_t captured = nullptr;
    if (cudaStreamEndCapture(stream, &captured) == cudaSuccess) cudaGraphDestroy(captured);
    cudaGetLastError();
}

void launch_graph(const GraphExec& graph, cudaStream_t stream) {
    check(cudaGraphLaunch(graph.get(), stream), "launching a graph");
}

}  // namespace followspot
