/* Calls a kernel from the library that this command writes:
 *   heddle compile examples/sgemm.hed --emit lib -o kernels */
#include "kernels.h"

#include <stdio.h>

int main(void) {
  const float a[2][3] = {{1, 2, 3}, {4, 5, 6}};
  const float b[3][2] = {{1, 0}, {0, 1}, {1, 1}};
  float c[2][2];
  heddle_error *error = kernels_sgemm(a[0], b[0], c[0], /*M=*/2, /*K=*/3,
                                      /*N=*/2, HEDDLE_HOST, /*stream=*/NULL);
  if (error) {
    fprintf(stderr, "%s\n", heddle_error_message(error));
    heddle_error_free(error);
    return 1;
  }
  printf("%g %g %g %g\n", c[0][0], c[0][1], c[1][0], c[1][1]);
  return 0;
}
