#pragma once

// The PTX behind the FP16 convolution, with plain stand-ins where Turing lacks an instruction.

#include <cooperative_groups.h>
#include <cuda_fp16.h>

#include "detect/cuda/layout.h"

namespace followspot {

// In shared memory, a row is one step of a pixel or of a filter.
inline constexpr int row_bytes = conv_step * sizeof(__half);
inline constexpr int row_chunks = conv_step / chunk;
inline constexpr int swizzle_alignment = 1024;

__device__ __forceinline__ unsigned swizzled(int row, int column) {
    return row * row_bytes + swizzled_chunk(row, column) * 16;
}

/// A launch must ask for `swizzle_alignment` bytes more than it uses.
__device__ __forceinline__ char* aligned_shared_memory() {
    extern __shared__ char shared_memory[];
    return shared_memory + -static_cast<unsigned>(__cvta_generic_to_shared(shared_memory)) % swizzle_alignment;
}

/// Copies 16 bytes to shared memory. If they are not `wanted`, writes zeros and does not touch `source`.
template <bool keep_in_l1>
__device__ __forceinline__ void copy_async(unsigned to, const __half* source, bool wanted = true) {
#if __CUDA_ARCH__ >= 800
    const int bytes = wanted ? 16 : 0;
    if constexpr (keep_in_l1) {
        asm volatile("cp.async.ca.shared.global [%0], [%1], 16, %2;" ::"r"(to), "l"(source), "r"(bytes) : "memory");
    } else {
        asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(to), "l"(source), "r"(bytes) : "memory");
    }
#else
    *static_cast<uint4*>(__cvta_shared_to_generic(to)) = wanted ? *reinterpret_cast<const uint4*>(source) : uint4{};
#endif
}

__device__ __forceinline__ void prefetch_to_l2(const void* address) {
    asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
}

__device__ __forceinline__ void commit_copies() {
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.commit_group;" ::: "memory");
#endif
}

template <int pending>
__device__ __forceinline__ void await_copies() {
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.wait_group %0;" ::"n"(pending) : "memory");
#endif
}

__device__ __forceinline__ void load_matrices(unsigned (&to)[4], unsigned from) {
#if __CUDA_ARCH__ >= 750
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];"
                 : "=r"(to[0]), "=r"(to[1]), "=r"(to[2]), "=r"(to[3])
                 : "r"(from)
                 : "memory");
#endif
}

#define FOLLOWSPOT_SUMS_4(s, i) "+f"(s[i][0]), "+f"(s[i][1]), "+f"(s[i][2]), "+f"(s[i][3])
#define FOLLOWSPOT_SUMS_16(s, i) \
    FOLLOWSPOT_SUMS_4(s, i), FOLLOWSPOT_SUMS_4(s, i + 1), FOLLOWSPOT_SUMS_4(s, i + 2), FOLLOWSPOT_SUMS_4(s, i + 3)

/// sums[16 x 8] += a[16 x 16] * b[16 x 8], by one warp.
__device__ __forceinline__ void multiply_add(float (*sums)[4], const unsigned (&a)[4], unsigned b0, unsigned b1) {
#if __CUDA_ARCH__ >= 800
    asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
        : FOLLOWSPOT_SUMS_4(sums, 0)
        : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b0), "r"(b1));
#elif __CUDA_ARCH__ >= 750
#pragma unroll
    for (int i = 0; i < 2; ++i) {
        asm("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5}, {%6}, {%0,%1,%2,%3};"
            : FOLLOWSPOT_SUMS_4(sums, 0)
            : "r"(a[2 * i]), "r"(a[2 * i + 1]), "r"(i == 0 ? b0 : b1));
    }
#endif
}

#ifdef __CUDA_ARCH_FEAT_SM90_ALL

/// Describes rows of 128 bytes in shared memory, swizzled in blocks of eight.
__device__ __forceinline__ unsigned long long matrix_descriptor(unsigned address) {
    constexpr unsigned long long block_bytes = 1024, swizzle_128 = 1;
    return (address & 0x3FFFF) >> 4 | 1ULL << 16 | (block_bytes >> 4) << 32 | swizzle_128 << 62;
}

__device__ __forceinline__ unsigned long long moved(unsigned long long descriptor, int bytes) {
    return descriptor + bytes / 16;
}

__device__ __forceinline__ void begin_warpgroup_products() {
    asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
}

__device__ __forceinline__ void commit_warpgroup_products() {
    asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
}

/// Starts sums[64 x columns] += a[64 x 16] * b[16 x columns], by four warps, straight from shared memory.
template <int columns>
__device__ __forceinline__ void warpgroup_multiply_add(float (&sums)[columns / 8][4], unsigned long long a,
                                                       unsigned long long b) {
    if constexpr (columns == 16) {
        asm volatile(
            "wgmma.mma_async.sync.aligned.m64n16k16.f32.f16.f16 {%0,%1,%2,%3,%4,%5,%6,%7}, %8, %9, 1, 1, 1, 0, 0;"
            : FOLLOWSPOT_SUMS_4(sums, 0), FOLLOWSPOT_SUMS_4(sums, 1)
            : "l"(a), "l"(b));
    } else if constexpr (columns == 48) {
        asm volatile(
            "wgmma.mma_async.sync.aligned.m64n48k16.f32.f16.f16 "
            "{%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15,"
            "%16,%17,%18,%19,%20,%21,%22,%23}, %24, %25, 1, 1, 1, 0, 0;"
            : FOLLOWSPOT_SUMS_16(sums, 0), FOLLOWSPOT_SUMS_4(sums, 4), FOLLOWSPOT_SUMS_4(sums, 5)
            : "l"(a), "l"(b));
    } else if constexpr (columns == 32) {
        asm volatile(
            "wgmma.mma_async.sync.aligned.m64n32k16.f32.f16.f16 "
            "{%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15}, %16, %17, 1, 1, 1, 0, 0;"
            : FOLLOWSPOT_SUMS_16(sums, 0)
            : "l"(a), "l"(b));
    } else if constexpr (columns == 64) {
        asm volatile(
            "wgmma.mma_async.sync.aligned.m64n64k16.f32.f16.f16 "
            "{%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15,"
            "%16,%17,%18,%19,%20,%21,%22,%23,%24,%25,%26,%27,%28,%29,%30,%31}, %32, %33, 1, 1, 1, 0, 0;"
            : FOLLOWSPOT_SUMS_16(sums, 0), FOLLOWSPOT_SUMS_16(sums, 4)
            : "l"(a), "l"(b));
    } else if constexpr (columns == 88) {
        asm volatile(
            "wgmma.mma_async.sync.aligned.m64n88k16.f32.f16.f16 "
            "{%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15,"
            "%16,%17,%18,%19,%20,%21,%22,%23,%24,%25,%26,%27,%28,%29,%30,%31,"
            "%32,%33,%34,%35,%36,%37,%38,%39,%40,%41,%42,%43}, %44, %45, 1, 1, 1, 0, 0;"
            : FOLLOWSPOT_SUMS_16(sums, 0), FOLLOWSPOT_SUMS_16(sums, 4), FOLLOWSPOT_SUMS_4(sums, 8),
              FOLLOWSPOT_SUMS_4(sums, 9), FOLLOWSPOT_SUMS_4(sums, 10)
            : "l"(a), "l"(b));
    } else if constexpr (columns == 96) {
        asm volatile(
            "wgmma.mma_async.sync.aligned.m64n96k16.f32.f16.f16 "
            "{%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15,"
            "%16,%17,%18,%19,%20,%21,%22,%23,%24,%25,%26,%27,%28,%29,%30,%31,"
            "%32,%33,%34,%35,%36,%37,%38,%39,%40,%41,%42,%43,%44,%45,%46,%47}, %48, %49, 1, 1, 1, 0, 0;"
            : FOLLOWSPOT_SUMS_16(sums, 0), FOLLOWSPOT_SUMS_16(sums, 4), FOLLOWSPOT_SUMS_16(sums, 8)
            : "l"(a), "l"(b));
    } else {
        static_assert(columns == 128);
        asm volatile(
            "wgmma.mma_async.sync.aligned.m64n128k16.f32.f16.f16 "
            "{%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15,"
            "%16,%17,%18,%19,%20,%21,%22,%23,%24,%25,%26,%27,%28,%29,%30,%31,"
            "%32,%33,%34,%35,%36,%37,%38,%39,%40,%41,%42,%43,%44,%45,%46,%47,"
            "%48,%49,%50,%51,%52,%53,%54,%55,%56,%57,%58,%59,%60,%61,%62,%63}, %64, %65, 1, 1, 1, 0, 0;"
            : FOLLOWSPOT_SUMS_16(sums, 0), FOLLOWSPOT_SUMS_16(sums, 4), FOLLOWSPOT_SUMS_16(sums, 8),
              FOLLOWSPOT_SUMS_16(sums, 12)
            : "l"(a), "l"(b));
    }
}

/// Volatile, or the compiler would put the load off until the product needs it.
__device__ __forceinline__ void load_fragment(unsigned (&to)[4], const uint4* from) {
    asm volatile("ld.global.nc.L1::no_allocate.v4.b32 {%0,%1,%2,%3}, [%4];"
                 : "=r"(to[0]), "=r"(to[1]), "=r"(to[2]), "=r"(to[3])
                 : "l"(from));
}

/// A warpgroup's product with `a` in registers, laid out as for `multiply_add`.
template <int columns>
__device__ __forceinline__ void warpgroup_multiply_add(float (*sums)[4], const unsigned (&a)[4], unsigned long long b) {
#define FOLLOWSPOT_FACTORS "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "l"(b)
    if constexpr (columns == 16) {
        asm volatile(
            "wgmma.mma_async.sync.aligned.m64n16k16.f32.f16.f16 {%0,%1,%2,%3,%4,%5,%6,%7}, "
            "{%8,%9,%10,%11}, %12, 1, 1, 1, 0;"
            : FOLLOWSPOT_SUMS_4(sums, 0), FOLLOWSPOT_SUMS_4(sums, 1)
            : FOLLOWSPOT_FACTORS);
    } else if constexpr (columns == 24) {
        asm volatile(
            "wgmma.mma_async.sync.aligned.m64n24k16.f32.f16.f16 {%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11}, "
            "{%12,%13,%14,%15}, %16, 1, 1, 1, 0;"
            : FOLLOWSPOT_SUMS_4(sums, 0), FOLLOWSPOT_SUMS_4(sums, 1), FOLLOWSPOT_SUMS_4(sums, 2)
            : FOLLOWSPOT_FACTORS);
    } else {
        constexpr int done = columns % 24 == 0 ? 24 : 16;
        warpgroup_multiply_add<done>(sums, a, b);
        warpgroup_multiply_add<columns - done>(sums + done / 8, a, moved(b, done * row_bytes));
    }
#undef FOLLOWSPOT_FACTORS
}

/// Sets up a barrier for one use. Other threads may wait on it after the block has next synchronised.
__device__ __forceinline__ void expect_bulk_copy(unsigned barrier, int bytes) {
    asm volatile(
        "mbarrier.init.shared::cta.b64 [%0], 1;"
        "fence.mbarrier_init.release.cluster;"
        "fence.proxy.async.shared::cta;"
        "mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(barrier),
        "r"(bytes)
        : "memory");
}

__device__ __forceinline__ void copy_in_bulk(unsigned to, const void* from, int bytes, unsigned barrier) {
    asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];" ::"r"(to),
                 "l"(from), "r"(bytes), "r"(barrier)
                 : "memory");
}

__device__ __forceinline__ void await_bulk_copy(unsigned barrier) {
    asm volatile(
        "{ .reg .pred done;"
        "again: mbarrier.try_wait.parity.shared::cta.b64 done, [%0], 0;"
        "@!done bra again; }" ::"r"(barrier)
        : "memory");
}

/// Stores a warp's sums[16 x 8] as halves, with a column in each row of memory. Lanes 0 to 7 say where the columns'
/// upper halves go, and lanes 8 to 15 the lower.
__device__ __forceinline__ void store_transposed(unsigned to, const float (&sums)[4]) {
    const __half2 upper = __floats2half2_rn(sums[0], sums[1]), lower = __floats2half2_rn(sums[2], sums[3]);
    asm volatile("stmatrix.sync.aligned.m8n8.x2.trans.shared.b16 [%0], {%1,%2};" ::"r"(to),
                 "r"(reinterpret_cast<const unsigned&>(upper)), "r"(reinterpret_cast<const unsigned&>(lower))
                 : "memory");
}

#endif

/// Makes this thread's copies to shared memory visible to the warpgroup instructions.
__device__ __forceinline__ void publish_to_warpgroup() {
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
#endif
}

template <int pending>
__device__ __forceinline__ void await_warpgroup() {
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
    asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(pending) : "memory");
#endif
}

// The blocks along z form a cluster, if there are several.

__device__ __forceinline__ void synchronise_cluster() {
#if __CUDA_ARCH__ >= 900 && CUDART_VERSION >= 12080
    // The usual barrier also waits until the whole GPU can see this thread's stores.
    if (gridDim.z > 1) {
        asm volatile(
            "fence.release.sync_restrict::shared::cta.cluster;"
            "barrier.cluster.arrive.relaxed; barrier.cluster.wait;" ::
                : "memory");
        return;
    }
#elif __CUDA_ARCH__ >= 900
    if (gridDim.z > 1) return cooperative_groups::this_cluster().sync();
#endif
    __syncthreads();
}

/// The same place in the shared memory of another block of the cluster.
template <typename T>
__device__ __forceinline__ const T* in_block(T* shared, unsigned rank) {
#if __CUDA_ARCH__ >= 900
    return cooperative_groups::this_cluster().map_shared_rank(shared, rank);
#else
    return shared;
#endif
}

/// Keeps this block's shared memory alive while others read it. Relaxed, so that it waits for no store.
__device__ __forceinline__ void outlast_cluster() {
#if __CUDA_ARCH__ >= 900
    if (gridDim.z > 1) asm volatile("barrier.cluster.arrive.relaxed; barrier.cluster.wait;" ::: "memory");
#endif
}

}  // namespace followspot
