// The tube automaton. One block solves one event at a time in shared memory.
// kernels-wgsl/src/stt/automaton.wgsl is the same algorithm, step for step.
// After a change, run `cargo xtask ptx`.

namespace {

constexpr unsigned TUBE_COUNT = 4542;
// A bit for each tube id, and room for the last window to overhang.
constexpr unsigned MAP_WORDS = 144;
// The state bits of HitState in the shared crate.
constexpr unsigned AMBIGUOUS = 1u << 15;
constexpr unsigned BRIDGE = 1u << 14;
constexpr unsigned ID_MASK = (1u << 13) - 1;

struct MapWord {
  unsigned fired;
  unsigned ambiguous;
};

__shared__ __align__(8) MapWord sh_map[MAP_WORDS];
// The index of the first hit in each word of the map that has one.
__shared__ unsigned sh_first_hit[MAP_WORDS];
// A forest over the hits. An entry is a key, `hit << 16 | tube`, so the smallest key names the label.
extern __shared__ unsigned sh_parent[];

// Calls `visit(first id, fired neighbours, ambiguous neighbours)` for each of the tube's windows.
template <typename Visit>
__device__ void for_each_window(const uint4 *__restrict__ table, unsigned tube, Visit visit) {
  for (unsigned place = tube;; place += TUBE_COUNT) {
    const uint4 row = table[place];
    const unsigned masks[3] = {row.x, row.y, row.z};
#pragma unroll
    for (unsigned window = 0; window < 3; window++) {
      const unsigned start = tube + (row.w >> (10 * window) & 1023) - 512;
      const MapWord low = sh_map[start / 32], high = sh_map[start / 32 + 1];
      visit(start, __funnelshift_r(low.fired, high.fired, start) & masks[window],
            __funnelshift_r(low.ambiguous, high.ambiguous, start) & masks[window]);
    }
    if (row.w >> 31 == 0) {
      return;
    }
  }
}

__device__ unsigned bit_of(unsigned tube) { return 1u << tube % 32; }

__device__ bool is_ambiguous(unsigned tube) { return sh_map[tube / 32].ambiguous & bit_of(tube); }

__device__ unsigned hit_of(unsigned tube) {
  return sh_first_hit[tube / 32] + __popc(sh_map[tube / 32].fired & (bit_of(tube) - 1));
}

// Rem's union: each step hangs the higher key below the lower one, and goes on with what it displaced.
__device__ void unite(unsigned high, unsigned low) {
  while (true) {
    const unsigned displaced = atomicMin(&sh_parent[high >> 16], low);
    if (displaced == high || displaced == low) {
      return;
    }
    high = max(displaced, low);
    low = min(displaced, low);
  }
}

__device__ void flatten(unsigned hit) {
  // A deliberate race: other threads read this entry while it is written. Every value that it
  // takes is an ancestor, so a reader only gets to the root sooner, in log(depth) steps.
  volatile unsigned *parent = sh_parent;
  for (unsigned key = parent[hit], above; (above = parent[key >> 16]) != key; key = above) {
    parent[hit] = above;
  }
}

__device__ unsigned state_of(const uint4 *__restrict__ table, unsigned hit, unsigned tube) {
  const unsigned label = sh_parent[hit] & ID_MASK;
  if (is_ambiguous(tube)) {
    return label | AMBIGUOUS;
  }
  // A plain tube has at most two ambiguous neighbours: its lowest and its highest.
  unsigned lowest = ID_MASK, highest = 0;
  for_each_window(table, tube, [&](unsigned start, unsigned, unsigned ambiguous) {
    if (ambiguous != 0) {
      lowest = min(lowest, start + __ffs(ambiguous) - 1);
      highest = start + 31 - __clz(ambiguous);
    }
  });
  if (highest == 0) {
    return label;
  }
  const unsigned a = sh_parent[hit_of(lowest)] & ID_MASK, b = sh_parent[hit_of(highest)] & ID_MASK;
  return max(a, b) << 16 | (a == b ? label : min(a, b) | BRIDGE);
}

__device__ void solve(const uint4 *__restrict__ table, const unsigned short *__restrict__ tubes,
                      unsigned hits, unsigned *__restrict__ states) {
  const auto for_each_hit = [&](auto visit) {
#pragma unroll 1
    for (unsigned hit = threadIdx.x; hit < hits; hit += blockDim.x) {
      visit(hit, tubes[hit]);
    }
    // Each step reads what all threads wrote in the step before.
    __syncthreads();
  };

#pragma unroll 1
  for (unsigned word = threadIdx.x; word < MAP_WORDS; word += blockDim.x) {
    sh_map[word] = {0, 0};
  }
  // No bit may be set in a word that is still to be cleared.
  __syncthreads();

  for_each_hit([&](unsigned hit, unsigned tube) {
    atomicOr(&sh_map[tube / 32].fired, bit_of(tube));
    if (hit == 0 || tubes[hit - 1] / 32 != tube / 32) {
      sh_first_hit[tube / 32] = hit;
    }
    sh_parent[hit] = hit << 16 | tube;
  });

  for_each_hit([&](unsigned, unsigned tube) {
    unsigned degree = 0;
    for_each_window(table, tube, [&](unsigned, unsigned fired, unsigned) { degree += __popc(fired); });
    if (degree > 2) {
      atomicOr(&sh_map[tube / 32].ambiguous, bit_of(tube));
    }
  });

  for_each_hit([&](unsigned hit, unsigned tube) {
    const bool ambiguous_tube = is_ambiguous(tube);
    for_each_window(table, tube, [&](unsigned start, unsigned fired, unsigned ambiguous) {
      // Each link is made once, from its higher end.
      const unsigned lower = start < tube ? ~0u >> (32 - min(tube - start, 32u)) : 0;
      for (unsigned alike = (ambiguous_tube ? ambiguous : fired ^ ambiguous) & lower; alike != 0;) {
        const unsigned bit = 31 - __clz(alike);
        alike ^= 1u << bit;
        unite(hit << 16 | tube, hit_of(start + bit) << 16 | (start + bit));
      }
    });
  });

  for_each_hit([&](unsigned hit, unsigned) { flatten(hit); });
  for_each_hit([&](unsigned hit, unsigned tube) { states[hit] = state_of(table, hit, tube); });
}

} // namespace

// `events` holds each event's first hit and its number of hits, which `sh_parent` has room for.
extern "C" __global__ void __launch_bounds__(1024, 2)
    automaton(const uint4 *__restrict__ table, const uint2 *__restrict__ events, unsigned event_count,
              const unsigned short *__restrict__ tubes, unsigned *__restrict__ states) {
  for (unsigned event = blockIdx.x; event < event_count; event += gridDim.x) {
    const uint2 span = events[event];
    solve(table, tubes + span.x, span.y, states + span.x);
  }
}
