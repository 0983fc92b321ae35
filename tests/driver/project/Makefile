CFLAGS = -O2 -g -Wall
LDLIBS = -lm
-include config.mk
CPPFLAGS += -MMD -MP

demo: main.o libstatistics.a
	$(CC) $(LDFLAGS) -o $@ main.o -L. -lstatistics $(LDLIBS)

libstatistics.a: statistics.o
	$(AR) rcs $@ $^

-include main.d statistics.d
