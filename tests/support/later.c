/* Preloaded into the client and its children: their wall clock runs ahead by the size of the file in TESTS_CLOCK. */
#define _GNU_SOURCE
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

int clock_gettime(clockid_t clock, struct timespec *moment) {
  const char *path = getenv("TESTS_CLOCK");
  struct stat file;
  long result = syscall(SYS_clock_gettime, clock, moment);
  if (result == 0 && clock == CLOCK_REALTIME && path && stat(path, &file) == 0) moment->tv_sec += file.st_size;
  return (int)result;
}
