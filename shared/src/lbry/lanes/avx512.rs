//! Two AVX-512 instructions that LLVM does not find by itself. With other vectors these give `None`.

use std::arch::x86_64::{__m512i, _mm512_rorv_epi32, _mm512_set1_epi32, _mm512_ternarylogic_epi32};

use fearless_simd::{Avx512, kernel, prelude::*, u8x64};

kernel!(
    #[inline(always)]
    fn ternary_majority(avx512: Avx512, a: __m512i, b: __m512i, c: __m512i) -> __m512i {
        _mm512_ternarylogic_epi32::<0xe8>(a, b, c)
    }
);

kernel!(
    #[inline(always)]
    fn variable_rotate(avx512: Avx512, words: __m512i, bits: u32) -> __m512i {
        _mm512_rorv_epi32(words, _mm512_set1_epi32(bits.cast_signed()))
    }
);

/// LLVM shares a term between consecutive majorities, and then needs two instructions for each.
#[inline(always)]
pub fn majority<S: Simd, V: SimdInt<S>>(a: V, b: V, c: V) -> Option<V> {
    let avx512 = a.token().level().as_avx512()?;
    Some(from_raw(a, avx512, ternary_majority(avx512, raw(avx512, a), raw(avx512, b), raw(avx512, c))))
}

#[inline(always)]
pub fn rotate_right<S: Simd>(words: S::u32s, bits: u32) -> Option<S::u32s> {
    let avx512 = words.token().level().as_avx512()?;
    Some(from_raw(words, avx512, variable_rotate(avx512, raw(avx512, words), bits)))
}

#[inline(always)]
fn raw<S: Simd, V: SimdInt<S>>(avx512: Avx512, vector: V) -> __m512i {
    u8x64::from_slice(avx512, vector.to_bytes().as_slice()).into()
}

#[inline(always)]
fn from_raw<S: Simd, V: SimdInt<S>>(like: V, avx512: Avx512, raw: __m512i) -> V {
    let bytes: u8x64<Avx512> = raw.simd_into(avx512);
    V::from_bytes(V::ByteVector::from_slice(like.token(), bytes.as_slice()))
}
