//! The AVX2 kernels.
//!
//! `unsafe` is needed to call code compiled for AVX2, which an [`Avx2`] proves
//! that the processor has, and to load and store vectors, which is done through
//! slices of the vector's size.

use std::arch::x86_64::*;

use super::word::{Plain, Word};

/// Proof that the processor has AVX2, BMI1, LZCNT and POPCNT.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Avx2(());

/// Defines a safe method whose body may use those instructions.
macro_rules! kernel {
    ($(#[$doc:meta])* $vis:vis fn $name:ident $(<$t:ident>)? ($($arg:ident: $type:ty),*) -> $out:ty $body:block) => {
        $(#[$doc])*
        #[inline(always)]
        $vis fn $name $(<$t>)? (self, $($arg: $type),*) -> $out {
            #[inline]
            #[target_feature(enable = "avx2,bmi1,lzcnt,popcnt")]
            fn enabled $(<$t>)? ($($arg: $type),*) -> $out $body
            // SAFETY: `self` exists only if `detect` found these features.
            unsafe { enabled($($arg),*) }
        }
    };
}

impl Avx2 {
    #[inline]
    pub(crate) fn detect() -> Option<Self> {
        let found = is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("bmi1")
            && is_x86_feature_detected!("lzcnt")
            && is_x86_feature_detected!("popcnt");
        found.then_some(Self(()))
    }

    kernel! {
        pub(super) fn run<T>(work: impl FnOnce() -> T) -> T {
            work()
        }
    }

    kernel! {
        /// Continues the four boundaries at the start of `q`, for which
        /// `q[i] + q[i + 1] == (nums[i] << shift) - (2 * i + 1) * step`. Returns the last one's place.
        pub(crate) fn boundaries(nums: &[impl Word], shift: u32, step: i64, q: &mut [i64]) -> usize {
            let (shift, steps) = (_mm256_set1_epi64x(shift.into()), _mm256_set1_epi64x(4 * step));
            let (mut latest, mut last) = (load::<_, 4>(q), 3);
            // Each follows from the fourth before it, so no lane waits for another.
            for (slots, nums) in q[4..].chunks_exact_mut(4).zip(nums.array_windows::<7>().step_by(4)) {
                let rise = |i: usize| _mm256_sub_epi64(load::<_, 4>(&nums[i + 1..]), load::<_, 4>(&nums[i..]));
                let change = _mm256_sllv_epi64(_mm256_add_epi64(rise(0), rise(2)), shift);
                latest = _mm256_add_epi64(latest, _mm256_sub_epi64(change, steps));
                store(slots, latest);
                last += 4;
            }
            last
        }
    }

    #[cfg(feature = "_embed")]
    kernel! {
        /// The shortest text of `units` of the last of `places`, and its length. It has at most 15 digits and 14 places.
        pub(crate) fn decimal(units: u64, places: u32) -> ([u8; 16], usize) {
            // Each step halves every group of digits, by multiplications that divide by 10,000, 100 and 10.
            let eights = _mm_set_epi64x((units % 100_000_000) as i64, (units / 100_000_000) as i64);
            let high = _mm_srli_epi64::<45>(_mm_mul_epu32(eights, _mm_set1_epi64x(0xd1b7_1759)));
            let low = _mm_sub_epi64(eights, _mm_mul_epu32(high, _mm_set1_epi64x(10_000)));
            let fours = _mm_or_si128(high, _mm_slli_epi64::<32>(low));
            let high = _mm_srli_epi16::<3>(_mm_mulhi_epu16(fours, _mm_set1_epi16(5_243)));
            let low = _mm_sub_epi16(fours, _mm_mullo_epi16(high, _mm_set1_epi16(100)));
            let twos = _mm_or_si128(high, _mm_slli_epi32::<16>(low));
            let high = _mm_mulhi_epu16(twos, _mm_set1_epi16(6_554));
            let low = _mm_sub_epi16(twos, _mm_mullo_epi16(high, _mm_set1_epi16(10)));
            let digits = _mm_or_si128(high, _mm_slli_epi16::<8>(low));

            // The last whole digit is shown even if it is 0. The whole ones move up, and the point takes its byte.
            let point = 15 - places;
            let shown = _mm_movemask_epi8(_mm_cmpgt_epi8(digits, _mm_setzero_si128())) as u32 | 1 << point;
            let (first, last) = (shown.trailing_zeros(), shown.ilog2());
            let (bytes, at) = (_mm_set_epi64x(0x0f0e_0d0c_0b0a_0908, 0x0706_0504_0302_0100), _mm_set1_epi8(point as i8));
            let moved = _mm_blendv_epi8(digits, _mm_bsrli_si128::<1>(digits), _mm_cmpgt_epi8(at, bytes));
            let ascii = _mm_or_si128(moved, _mm_set1_epi8(b'0' as i8));
            let ascii = _mm_blendv_epi8(ascii, _mm_set1_epi8(b'.' as i8), _mm_cmpeq_epi8(at, bytes));
            let ascii = _mm_shuffle_epi8(ascii, _mm_add_epi8(bytes, _mm_set1_epi8(first as i8 - 1)));
            let mut text = [0; 16];
            // SAFETY: the array has the vector's size.
            unsafe { _mm_storeu_si128(text.as_mut_ptr().cast(), ascii) };
            (text, (last - first + 1 + u32::from(last > point)) as usize)
        }
    }

    kernel! {
        /// Bit `i` tells whether `q[i + 2] > q[i]`.
        pub(crate) fn rises(q: &[i64; 66]) -> u64 {
            let mut bits = 0;
            for i in (0..64).step_by(4) {
                let greater = _mm256_cmpgt_epi64(load::<_, 4>(&q[i + 2..]), load::<_, 4>(&q[i..]));
                bits |= (_mm256_movemask_pd(_mm256_castsi256_pd(greater)) as u64) << i;
            }
            bits
        }
    }

    kernel! {
        /// Bit `i` tells whether `q[i] + q[i + 1] > bound`.
        pub(crate) fn sums_above(q: &[i64; 9], bound: i64) -> u8 {
            let mut bits = 0;
            for i in [0, 4] {
                let sums = _mm256_add_epi64(load::<_, 4>(&q[i..]), load::<_, 4>(&q[i + 1..]));
                let greater = _mm256_cmpgt_epi64(sums, _mm256_set1_epi64x(bound));
                bits |= _mm256_movemask_pd(_mm256_castsi256_pd(greater)) << i;
            }
            bits as u8
        }
    }

    kernel! {
        /// Moves those of the 64 values at `from` whose bits are set in `keep`
        /// down to `to`, and returns where they end. `to <= from`.
        pub(crate) fn compact(q: &mut [i64], from: usize, to: usize, keep: u64) -> usize {
            let (q, from) = (&mut q[to..from + 64], from - to);
            let mut kept = 0;
            // Unrolled by hand, and unchecked: this is the hottest loop of a large Predict.
            macro_rules! steps {
                ($($i:literal)*) => {$(
                    let mask = (keep >> $i & 15) as usize;
                    let values = load::<_, 4>(&q[from..][..64][$i..]);
                    let packed = _mm256_permutevar8x32_epi32(values, load::<_, 8>(&PACK.0[mask]));
                    // SAFETY: `kept` grows by at most 4 a step, so `kept + 4 <= 64 <= q.len()`.
                    store(unsafe { q.get_unchecked_mut(kept..kept + 4) }, packed);
                    kept += mask.count_ones() as usize;
                )*};
            }
            steps!(0 4 8 12 16 20 24 28 32 36 40 44 48 52 56 60);
            to + kept
        }
    }

    kernel! {
        /// Starts to fetch the cache line at `address`, which need not be valid.
        pub(crate) fn prefetch(address: *const i64) -> () {
            _mm_prefetch::<_MM_HINT_T1>(address.cast());
        }
    }
}

#[cfg(feature = "_embed")]
impl Avx2 {
    kernel! {
        /// Bit `i` is the high bit of `bytes[i]`.
        pub(crate) fn high_bits(bytes: &[u8; 64]) -> u64 {
            let half = |at: usize| u64::from(_mm256_movemask_epi8(load::<_, 32>(&bytes[at..])).cast_unsigned());
            half(0) | half(32) << 32
        }
    }

    kernel! {
        /// For each bit `i` set in `starts`, copies the eight bytes at `bytes[i]`
        /// to the next of `words`. The words after those are spoilt.
        pub(crate) fn gather(bytes: &[u8; 72], starts: u64, words: &mut [i64; 64]) -> () {
            // Unless two are neighbours, eight bytes have at most four starts.
            let dense = starts & starts >> 1 != 0;
            let mut found = 0;
            for (i, mask) in starts.to_le_bytes().into_iter().enumerate() {
                let (halves, _) = bytes[8 * i..][..16].as_chunks();
                let (low, high) = (i64::from_le_bytes(halves[0]), i64::from_le_bytes(halves[1]));
                let both = _mm256_broadcastsi128_si256(_mm_set_epi64x(high, low));
                let (order, out) = (&SPREAD.0[usize::from(mask)], &mut words[found..][..8]);
                store(out, _mm256_shuffle_epi8(both, load::<_, 32>(order)));
                if dense {
                    store(&mut out[4..], _mm256_shuffle_epi8(both, load::<_, 32>(&order[32..])));
                }
                found += mask.count_ones() as usize;
            }
        }
    }

    kernel! {
        /// Replaces each word with the varint that its bytes begin with.
        /// False, with the words spoilt, if one takes more than eight bytes.
        pub(crate) fn unpack_varints(words: &mut [[i64; 4]], zigzag: bool) -> bool {
            let (zero, one, high) = (_mm256_setzero_si256(), _mm256_set1_epi64x(1), _mm256_set1_epi8(i8::MIN));
            let mut too_long = zero;
            for lanes in words {
                let bytes = load::<_, 4>(lanes);
                let ends = _mm256_andnot_si256(bytes, high);
                too_long = _mm256_or_si256(too_long, _mm256_cmpeq_epi64(ends, zero));
                // Subtracting 1 sets the bits below the first end, and above it only high bits stay.
                let digits = _mm256_and_si256(_mm256_andnot_si256(high, bytes), _mm256_sub_epi64(ends, one));
                // Groups of 7 bits join to 14, 28 and 56.
                let pairs = _mm256_maddubs_epi16(_mm256_set1_epi16(i16::MIN | 1), digits);
                let quads = _mm256_madd_epi16(pairs, _mm256_set1_epi32(1 << 30 | 1));
                let upper = _mm256_srli_epi64::<4>(_mm256_blend_epi32::<0x55>(quads, zero));
                let mut value = _mm256_or_si256(_mm256_blend_epi32::<0xaa>(quads, zero), upper);
                if zigzag {
                    let sign = _mm256_sub_epi64(zero, _mm256_and_si256(value, one));
                    value = _mm256_xor_si256(_mm256_srli_epi64::<1>(value), sign);
                }
                store(lanes, value);
            }
            _mm256_testz_si256(too_long, too_long) == 1
        }
    }
}

#[repr(align(32))]
struct Aligned<T>(T);

/// For each mask of four lanes, the permutation that moves those lanes to the front.
static PACK: Aligned<[[i32; 8]; 16]> = {
    let mut table = [[0; 8]; 16];
    let mut entry = 0;
    while entry < 16 * 4 {
        let (mask, lane) = (entry / 4, entry % 4);
        // A lane that is dropped is overwritten by the next, or lies past the end.
        let place = (mask & ((1 << lane) - 1usize)).count_ones() as usize;
        table[mask][2 * place] = 2 * lane as i32;
        table[mask][2 * place + 1] = 2 * lane as i32 + 1;
        entry += 1;
    }
    Aligned(table)
};

/// For each mask of eight starts, the positions of the eight bytes at each start.
#[cfg(feature = "_embed")]
static SPREAD: Aligned<[[u8; 64]; 256]> = {
    let mut table = [[0; 64]; 256];
    let mut entry = 0;
    while entry < 256 * 64 {
        let (mask, start, byte) = (entry / 64, entry / 8 % 8, entry % 8);
        // As in `PACK`, what is no start is overwritten or lies past the end.
        let place = (mask & ((1 << start) - 1usize)).count_ones() as usize;
        table[mask][8 * place + byte] = (start + byte) as u8;
        entry += 1;
    }
    Aligned(table)
};

/// The first `N` values, which must fill a vector.
#[inline]
#[target_feature(enable = "avx2")]
fn load<T: Plain, const N: usize>(values: &[T]) -> __m256i {
    const { assert!(size_of::<[T; N]>() == size_of::<__m256i>()) };
    // SAFETY: the slice has exactly the vector's size, and the load needs no alignment.
    unsafe { _mm256_loadu_si256(values[..N].as_ptr().cast()) }
}

#[inline]
#[target_feature(enable = "avx2")]
fn store(values: &mut [i64], vector: __m256i) {
    // SAFETY: the slice has exactly the vector's size, and the store needs no alignment.
    unsafe { _mm256_storeu_si256(values[..4].as_mut_ptr().cast(), vector) }
}
