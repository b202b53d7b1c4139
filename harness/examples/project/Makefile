# The folder that has uniq/plugin.h. Without the Python package, set this variable yourself.
UNIQ_INCLUDE ?= $(shell python3 -c 'import uniqbench; print(uniqbench.get_include())')

# -g lets `--explain` name functions that were inlined. With aligned code, a function's speed
# depends less on the length of the functions before it.
CFLAGS ?= -O2 -g -falign-functions=64 -falign-loops=64

kernel.so: kernel.c
	$(CC) $(CFLAGS) -shared -fPIC -I "$(UNIQ_INCLUDE)" $< -o $@
