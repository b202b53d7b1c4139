// For LD_PRELOAD. A program that opens an absolute path gets the file of that path under the folder
// $MADE_UP_FILES, if there is one. The tests use it to show a program another /proc and /sys.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

// C++ file streams open their files through this function.
FILE* fopen64(const char* path, const char* mode) {
  FILE* (*real_fopen)(const char*, const char*) = dlsym(RTLD_NEXT, "fopen64");
  char made_up[PATH_MAX];
  snprintf(made_up, sizeof made_up, "%s%s", getenv("MADE_UP_FILES"), path);
  return real_fopen(path[0] == '/' && access(made_up, F_OK) == 0 ? made_up : path, mode);
}
