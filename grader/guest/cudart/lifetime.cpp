// Nothing static in this library is ever destroyed: a program's own
// destructors may call CUDA or print, and they run in any order with ours. The linker sends our registrations
// here.

extern "C" {

[[gnu::visibility("hidden")]] int __wrap___cxa_atexit(void (* /*destroy*/)(void*), void* /*object*/,
                                                      void* /*library*/) {
  return 0;
}

[[gnu::visibility("hidden")]] int __wrap___cxa_thread_atexit(void (* /*destroy*/)(void*), void* /*object*/,
                                                             void* /*library*/) {
  return 0;
}

}  // extern "C"
