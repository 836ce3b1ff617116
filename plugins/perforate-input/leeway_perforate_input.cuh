// Loads that fetch only the kept elements of a buffer, and rebuild the others from them.
// Written by Leeway; needs leeway_loads.cuh and leeway_perforation.cuh before it.
#if !defined(LEEWAY_PERFORATE_INPUT_CUH) && defined(__CUDACC__)
#define LEEWAY_PERFORATE_INPUT_CUH

namespace leeway {
namespace perforated {

// The pattern lies in the plane of the axes Down and Across. Along a line, Across is -1.
template <int Rank, int Down, int Across> struct axes { enum { rank = Rank, y = Down, x = Across }; };

enum flags {
    plain = 0,
    by_lane = 1, // A vector holds several places of the plane.
    shared_code = 2, // The same loads also read other memory.
};

// Stands for a custom pattern until `keeping` is given its condition.
struct condition_to_come {};

template <class Pattern> struct maker {
    template <class Axes> __device__ __forceinline__ Pattern make(int height, int width, const int*) const { return Pattern(height, width); }
};

template <class Keep> struct custom_maker {
    Keep keep;

    template <class Axes> struct condition {
        Keep keep;
        int index[Axes::rank];
        __device__ __forceinline__ bool operator()(int y, int x) const {
            int at[Axes::rank];
#pragma unroll
            for (int axis = 0; axis < Axes::rank; ++axis)
                at[axis] = axis == Axes::y ? y : axis == Axes::x ? x : index[axis];
            return keep(at);
        }
    };
    template <class Axes> __device__ __forceinline__ custom_pattern<condition<Axes>> make(int height, int width, const int* index) const {
        condition<Axes> made = {keep, {}};
#pragma unroll
        for (int axis = 0; axis < Axes::rank; ++axis)
            made.index[axis] = index[axis];
        return custom(height, width, made);
    }
};

// A row-major buffer of fewer than 2^31 numbers.
template <class Pattern, method Fill, class Axes, int Flags = plain, class Maker = maker<Pattern>>
struct input {
    typedef Axes axes_type;
    const void* start;
    int extent[Axes::rank];
    Maker patterns;

    template <class Keep> LEEWAY_INLINE input<Pattern, Fill, Axes, Flags, custom_maker<Keep>> keeping(Keep keep) const {
        input<Pattern, Fill, Axes, Flags, custom_maker<Keep>> made = {start, {}, {keep}};
        for (int axis = 0; axis < Axes::rank; ++axis)
            made.extent[axis] = extent[axis];
        return made;
    }

    template <class Place> LEEWAY_INLINE typename loads::seen<Place>::type operator()(const Place& place) const {
#ifdef __CUDA_ARCH__
        typedef typename loads::seen<Place>::type Value;
        typedef loads::numbers<Place> places;
        if ((Flags & shared_code) && (unsigned long long)&place - (unsigned long long)start >= stride(-1) * (sizeof(Place) / places::count))
            return place;
        Value value;
        if (Flags & by_lane) {
#pragma unroll
            for (int lane = 0; lane < places::count; ++lane)
                loads::numbers<Value>::at(value, lane) = whole(places::at(const_cast<Place&>(place), lane));
        } else {
            value = whole(place);
        }
        return value;
#else
        return place;
#endif
    }
    template <class Place> LEEWAY_INLINE typename loads::seen<Place>::type at(const Place* from) const { return (*this)(*from); }

    // In numbers. That of the axis -1 is the size of the buffer.
    __device__ __forceinline__ unsigned stride(int of) const {
        unsigned product = 1;
#pragma unroll
        for (int axis = 0; axis < Axes::rank; ++axis)
            product *= axis > of ? extent[axis] : 1;
        return product;
    }
    __device__ __forceinline__ int step_down() const { return stride(Axes::y); }
    __device__ __forceinline__ int step_right() const { return Axes::x < 0 ? 0 : stride(Axes::x); }

    template <class Place> __device__ __forceinline__ unsigned number_of(const Place& place) const {
        return unsigned(&place - static_cast<const Place*>(start)) * loads::numbers<Place>::count;
    }

    // Calls `use` with the pattern around a number of the buffer, and its place in the plane.
    template <class Use> __device__ __forceinline__ void locate(unsigned number, Use use) const {
        int index[Axes::rank];
#pragma unroll
        for (int axis = 0; axis < Axes::rank; ++axis) {
            index[axis] = number / stride(axis);
            number -= index[axis] * stride(axis);
        }
        const int x = Axes::x < 0 ? 0 : Axes::x;
        use(patterns.template make<Axes>(extent[Axes::y], Axes::x < 0 ? 1 : extent[x], index), index[Axes::y], Axes::x < 0 ? 0 : index[x]);
    }

    template <class Place> __device__ __forceinline__ typename loads::seen<Place>::type moved(const Place& place, int down, int right) const {
        return (&place)[(down * step_down() + right * step_right()) / int(loads::numbers<Place>::count)];
    }

    template <class Place> __device__ __forceinline__ typename loads::seen<Place>::type whole(const Place& place) const {
        typename loads::seen<Place>::type value;
        locate(number_of(place), [&](const auto& pattern, int y, int x) {
            const auto load = [&](int row, int column) { return this->moved(place, row - y, column - x); };
            if (Fill == nearest || Fill == linear) { // With no branch around them, a thread's loads are in flight together.
                sides both = {};
                const bool kept = pattern.keeps(y, x), blends = Fill == linear && pattern.between(y, x, both) && !kept;
                const point first = kept ? point{y, x} : blends ? both.first : pattern.closest(y, x);
                const point second = blends ? both.second : first;
                value = load(first.y, first.x);
                if (Fill == linear) {
                    const auto mixed = blend<decltype(value)>::two(value, load(second.y, second.x), both.part, ::max(both.whole, 1));
                    value = blends ? mixed : value;
                }
            } else {
                value = element<Fill>(pattern, y, x, load);
            }
        });
        return value;
    }

    static constexpr method fill = Fill;
};

// A tile in shared memory that takes only the kept elements, and is completed once they have all arrived. Each cell
// notes which number of the buffer it stands for, so borders, clamping and padding need no care: a neighbour that is
// not where it is expected in the tile comes from global memory.
template <class Input, class Place, class Cell, int Cells>
struct tile {
    typedef typename loads::seen<Place>::type Value;
    static constexpr unsigned nowhere = ~0u;
    Input buffer;
    Cell* cells;
    unsigned* origins;
    int pitch;

    struct arrival { Value value; unsigned origin; };
    struct slot {
        Cell& cell;
        unsigned& origin;
        __device__ __forceinline__ void operator=(arrival given) const { cell = given.value, origin = given.origin; }
        template <class Other> __device__ __forceinline__ void operator=(const Other& other) const { cell = other, origin = nowhere; }
    };
    __device__ __forceinline__ slot cell(Cell& place) const { return {place, origins[&place - cells]}; }

    __device__ __forceinline__ arrival operator()(const Place& place) const {
        arrival result = {Value(), buffer.number_of(place)};
        buffer.locate(result.origin, [&](const auto& pattern, int y, int x) {
            if (pattern.keeps(y, x))
                result.value = place;
        });
        return result;
    }
    __device__ __forceinline__ arrival at(const Place* from) const { return (*this)(*from); }
    // What the tile gets in place of a load, such as padding.
    __device__ __forceinline__ arrival other(Value value) const { return {value, nowhere}; }

    // All the threads of a block call these two: before the tile is loaded, and after the barrier that follows.
    __device__ __forceinline__ void clear() const {
        for (int at = loads::thread_in_block(); at < Cells; at += blockDim.x * blockDim.y * blockDim.z)
            origins[at] = nowhere;
        __syncthreads();
    }
    __device__ __forceinline__ void rebuild() const {
        const int lanes = loads::numbers<Place>::count;
#pragma unroll 1
        for (int at = loads::thread_in_block(); at < Cells; at += blockDim.x * blockDim.y * blockDim.z) {
            const unsigned origin = origins[at];
            if (origin == nowhere)
                continue;
            buffer.locate(origin, [&](const auto& pattern, int y, int x) {
                const auto load = [&](int row, int column) -> Value {
                    const int down = row - y, right = column - x;
                    const unsigned wanted = origin + down * buffer.step_down() + right * buffer.step_right();
                    const unsigned guess = at + (Input::axes_type::x < 0 ? down * buffer.step_down() / lanes : down * pitch + right * buffer.step_right() / lanes);
                    if (guess < unsigned(Cells) && origins[guess] == wanted)
                        return Value(cells[guess]);
                    return static_cast<const Place*>(buffer.start)[wanted / lanes];
                };
                if (!pattern.keeps(y, x))
                    cells[at] = rebuilt<Input::fill>(pattern, y, x, load);
            });
        }
        __syncthreads();
    }
};

template <class Input, class Place, class Cell, int Cells>
__device__ __forceinline__ tile<Input, Place, Cell, Cells> tiled(Input buffer, const Place*, Cell* cells, unsigned (&origins)[Cells], int pitch) {
    const tile<Input, Place, Cell, Cells> made = {buffer, cells, origins, pitch};
    made.clear();
    return made;
}

} // namespace perforated
} // namespace leeway

#endif
