#include <heddle/heddle.h>
#include <stdio.h>

int main(void) { return printf("runtime %s\n", heddle_version()) < 0; }
