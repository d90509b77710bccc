// Usage: matmul FILE KERNEL M...
// Multiplies an M by 16 matrix by twice the identity, and checks the result.

#include <heddle/heddle.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 16, BF16_ONE = 0x3f80, BF16_TWO = 0x4000 };

static void check(heddle_error *error) {
  if (!error)
    return;
  printf("refused: %s\n", heddle_error_message(error));
  heddle_error_free(error);
  exit(1);
}

static void multiply(heddle_kernel *kernel, int64_t m) {
  uint16_t *a = calloc(m * N, 2), *b = calloc(N * N, 2), *c = calloc(m * N, 2);
  for (int64_t i = 0; i < m * N; ++i)
    a[i] = BF16_ONE + i % 251;
  for (int i = 0; i < N; ++i)
    b[i * N + i] = BF16_TWO;
  int64_t tall[] = {m, N}, square[] = {N, N};
  heddle_tensor arguments[] = {{a, HEDDLE_HOST, HEDDLE_BF16, 2, tall},
                               {b, HEDDLE_HOST, HEDDLE_BF16, 2, square},
                               {c, HEDDLE_HOST, HEDDLE_BF16, 2, tall}};
  check(heddle_kernel_launch(kernel, arguments, 3, NULL, 0, NULL));
  for (int64_t i = 0; i < m * N; ++i)
    if (c[i] != a[i] + (BF16_TWO - BF16_ONE)) {
      printf("wrong at element %ld with M = %ld\n", i, m);
      exit(2);
    }
  free(a);
  free(b);
  free(c);
}

int main(int argc, char **argv) {
  heddle_program *program;
  heddle_kernel *kernel;
  check(heddle_program_from_file(argv[1], &program));
  check(heddle_program_kernel(program, argv[2], &kernel));
  heddle_program_free(program);
  for (int i = 3; i < argc; ++i)
    multiply(kernel, atoi(argv[i]));
  printf("right, variants: %zu\n", heddle_kernel_variant_count(kernel));
  heddle_kernel_free(kernel);
  return 0;
}
