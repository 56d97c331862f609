target_sources(sanjuro_objects PRIVATE aead.c fallback.c)

if(SANJURO_BATCH_CIPHER)
  # The compiler is asked, since CMAKE_SYSTEM_PROCESSOR is wrong for -m32 and universal binaries.
  # Windows is left out because gcc does not align the stack for AVX there.
  include(CheckCSourceCompiles)
  check_c_source_compiles([[
    #if !defined(__x86_64__) || !defined(__SIZEOF_INT128__) || defined(_WIN32) || defined(__CYGWIN__)
    #error
    #endif
    #include <immintrin.h>
    __attribute__((target("avx2"))) int main(void) { _mm256_zeroall(); return 0; }
  ]] SANJURO_HAVE_AVX2)
  # The kernel takes bytes for words, and nothing has run it on Windows.
  check_c_source_compiles([[
    #if !defined(__AARCH64EL__) || !defined(__ARM_NEON) || !defined(__SIZEOF_INT128__) || defined(_WIN32)
    #error
    #endif
    #include <arm_neon.h>
    int main(void) { return (int)vaddvq_u32(vdupq_n_u32(0)); }
  ]] SANJURO_HAVE_NEON)
  if(SANJURO_HAVE_AVX2 OR SANJURO_HAVE_NEON)
    target_sources(sanjuro_objects PRIVATE batch.c poly1305.c)
    if(SANJURO_HAVE_AVX2)
      target_sources(sanjuro_objects PRIVATE chacha_avx2.c)
    else()
      target_sources(sanjuro_objects PRIVATE chacha_neon.c)
    endif()
    target_compile_definitions(sanjuro_objects PRIVATE SJ_BATCH_CIPHER)
    # A lazily bound call saves the vector registers, keystream and all, and with AVX-512 they reach
    # beyond the stack that a batch wipes. This has every call bound when the program loads.
    target_compile_options(sanjuro_objects PRIVATE -fno-plt)
  else()
    message(STATUS "No vector kernel for this target: libsodium will seal every packet")
  endif()
endif()
