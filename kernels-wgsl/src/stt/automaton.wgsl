// The tube automaton. One workgroup solves one event at a time in workgroup memory.
// kernels-cuda/src/stt/automaton.cu is the same algorithm, step for step.

// The size class whose events this pipeline solves.
override CLASS: u32;
override THREADS: u32;
// The entries of `sh_parent`. With SPILLS, further hits keep theirs in their place in `states`.
override PARENTS: u32;
override SPILLS: bool;

const TUBE_COUNT = 4542u;
// A bit for each tube id, and room for the last window to overhang.
const MAP_WORDS = 144u;
// The state bits of HitState in the shared crate.
const AMBIGUOUS = 0x8000u;
const BRIDGE = 0x4000u;
const ID_MASK = 0x1fffu;

// The directory, then the tube ids, two to a word: see `packed` in the shared crate.
@group(0) @binding(0) var<storage, read> batch: array<u32>;
@group(0) @binding(1) var<storage, read_write> states: array<atomic<u32>>;
// See `windows` in the shared crate.
@group(0) @binding(2) var<storage, read> table: array<vec4u>;

var<workgroup> sh_fired: array<atomic<u32>, MAP_WORDS>;
var<workgroup> sh_ambiguous: array<atomic<u32>, MAP_WORDS>;
// The index of the first hit in each word of the map that has one.
var<workgroup> sh_first_hit: array<u32, MAP_WORDS>;
// A forest over the hits. An entry is a key, `hit << 16 | tube`, so the smallest key names the label.
var<workgroup> sh_parent: array<atomic<u32>, PARENTS>;

// Where the event starts: in `states`, and in `batch` counted in half words.
var<private> first_state: u32;
var<private> first_tube: u32;

fn tube_at(hit: u32) -> u32 {
    let place = first_tube + hit;
    return (batch[place / 2u] >> (place % 2u * 16u)) & 0xffffu;
}

fn parent(hit: u32) -> u32 {
    if SPILLS && hit >= PARENTS {
        return atomicLoad(&states[first_state + hit]);
    }
    return atomicLoad(&sh_parent[hit]);
}

fn set_parent(hit: u32, key: u32) {
    if SPILLS && hit >= PARENTS {
        atomicStore(&states[first_state + hit], key);
    } else {
        atomicStore(&sh_parent[hit], key);
    }
}

fn lower_parent(hit: u32, key: u32) -> u32 {
    if SPILLS && hit >= PARENTS {
        return atomicMin(&states[first_state + hit], key);
    }
    return atomicMin(&sh_parent[hit], key);
}

// Each step reads what all threads wrote in the step before.
fn end_step() {
    if SPILLS {
        storageBarrier();
    }
    workgroupBarrier();
}

fn bit_of(tube: u32) -> u32 {
    return 1u << (tube % 32u);
}

fn is_ambiguous(tube: u32) -> bool {
    return (atomicLoad(&sh_ambiguous[tube / 32u]) & bit_of(tube)) != 0u;
}

fn hit_of(tube: u32) -> u32 {
    return sh_first_hit[tube / 32u] + countOneBits(atomicLoad(&sh_fired[tube / 32u]) & (bit_of(tube) - 1u));
}

// The first id of each of a row's three windows.
fn window_starts(tube: u32, row: vec4u) -> vec3u {
    return ((vec3(row.w) >> vec3(0u, 10u, 20u)) & vec3(1023u)) + (tube - 512u);
}

fn funnel(low: u32, high: u32, start: u32) -> u32 {
    return (low >> (start % 32u)) | ((high << 1u) << (~start % 32u));
}

fn fired_from(start: u32) -> u32 {
    return funnel(atomicLoad(&sh_fired[start / 32u]), atomicLoad(&sh_fired[start / 32u + 1u]), start);
}

fn ambiguous_from(start: u32) -> u32 {
    return funnel(atomicLoad(&sh_ambiguous[start / 32u]), atomicLoad(&sh_ambiguous[start / 32u + 1u]), start);
}

fn is_last(row: vec4u) -> bool {
    return (row.w >> 31u) == 0u;
}

fn degree(tube: u32) -> u32 {
    var count = 0u;
    for (var place = tube;; place += TUBE_COUNT) {
        let row = table[place];
        let starts = window_starts(tube, row);
        let fired = countOneBits(vec3(fired_from(starts.x), fired_from(starts.y), fired_from(starts.z)) & row.xyz);
        count += fired.x + fired.y + fired.z;
        if is_last(row) {
            break;
        }
    }
    return count;
}

// Rem's union: each step hangs the higher key below the lower one, and goes on with what it displaced.
fn unite(higher: u32, lower: u32) {
    var high = higher;
    var low = lower;
    loop {
        let displaced = lower_parent(high >> 16u, low);
        if displaced == high || displaced == low {
            break;
        }
        high = max(displaced, low);
        low = min(displaced, low);
    }
}

// Each link is made once, from its higher end.
fn link_window(hit: u32, tube: u32, ambiguous_tube: bool, start: u32, mask: u32) {
    if start >= tube {
        return;
    }
    let lower = mask & (0xffffffffu >> (32u - min(tube - start, 32u)));
    var alike = (ambiguous_from(start) ^ select(fired_from(start), 0u, ambiguous_tube)) & lower;
    while alike != 0u {
        let bit = firstLeadingBit(alike);
        alike ^= 1u << bit;
        unite((hit << 16u) | tube, (hit_of(start + bit) << 16u) | (start + bit));
    }
}

fn link(hit: u32, tube: u32) {
    let ambiguous_tube = is_ambiguous(tube);
    for (var place = tube;; place += TUBE_COUNT) {
        let row = table[place];
        let starts = window_starts(tube, row);
        link_window(hit, tube, ambiguous_tube, starts.x, row.x);
        link_window(hit, tube, ambiguous_tube, starts.y, row.y);
        link_window(hit, tube, ambiguous_tube, starts.z, row.z);
        if is_last(row) {
            break;
        }
    }
}

// Others read this entry while it changes. Each value is an ancestor, so they only get to the root sooner.
fn flatten(hit: u32) {
    var key = parent(hit);
    loop {
        let above = parent(key >> 16u);
        if above == key {
            break;
        }
        set_parent(hit, above);
        key = above;
    }
}

// Widens (lowest, highest) to the ambiguous neighbours in a window. Windows come in ascending order.
fn widen(ends: vec2u, start: u32, mask: u32) -> vec2u {
    let ambiguous = ambiguous_from(start) & mask;
    let wider = vec2(min(ends.x, start + firstTrailingBit(ambiguous)), start + firstLeadingBit(ambiguous));
    return select(wider, ends, ambiguous == 0u);
}

fn state_of(hit: u32, tube: u32) -> u32 {
    let label = parent(hit) & ID_MASK;
    if is_ambiguous(tube) {
        return label | AMBIGUOUS;
    }
    // A plain tube has at most two ambiguous neighbours: its lowest and its highest.
    var ends = vec2(ID_MASK, 0u);
    for (var place = tube;; place += TUBE_COUNT) {
        let row = table[place];
        let starts = window_starts(tube, row);
        ends = widen(widen(widen(ends, starts.x, row.x), starts.y, row.y), starts.z, row.z);
        if is_last(row) {
            break;
        }
    }
    if ends.y == 0u {
        return label;
    }
    // A spilled entry may already be its hit's state. For an ambiguous hit, that has the same low bits.
    let a = parent(hit_of(ends.x)) & ID_MASK;
    let b = parent(hit_of(ends.y)) & ID_MASK;
    return (max(a, b) << 16u) | select(min(a, b) | BRIDGE, label, a == b);
}

fn solve(thread: u32, hits: u32) {
    for (var word = thread; word < MAP_WORDS; word += THREADS) {
        atomicStore(&sh_fired[word], 0u);
        atomicStore(&sh_ambiguous[word], 0u);
    }
    end_step();
    for (var hit = thread; hit < hits; hit += THREADS) {
        let tube = tube_at(hit);
        atomicOr(&sh_fired[tube / 32u], bit_of(tube));
        if hit == 0u || tube_at(hit - 1u) / 32u != tube / 32u {
            sh_first_hit[tube / 32u] = hit;
        }
        set_parent(hit, (hit << 16u) | tube);
    }
    end_step();
    for (var hit = thread; hit < hits; hit += THREADS) {
        let tube = tube_at(hit);
        if degree(tube) > 2u {
            atomicOr(&sh_ambiguous[tube / 32u], bit_of(tube));
        }
    }
    end_step();
    for (var hit = thread; hit < hits; hit += THREADS) {
        link(hit, tube_at(hit));
    }
    end_step();
    for (var hit = thread; hit < hits; hit += THREADS) {
        flatten(hit);
    }
    end_step();
    for (var hit = thread; hit < hits; hit += THREADS) {
        atomicStore(&states[first_state + hit], state_of(hit, tube_at(hit)));
    }
    end_step();
}

@compute @workgroup_size(THREADS)
fn automaton(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) thread: u32,
) {
    let list = batch[2u * CLASS];
    let events = batch[2u * CLASS + 1u];
    for (var event = group.y * groups.x + group.x; event < events; event += groups.x * groups.y) {
        first_state = batch[list + 2u * event];
        first_tube = 2u * batch[6] + first_state;
        solve(thread, batch[list + 2u * event + 1u]);
    }
}
