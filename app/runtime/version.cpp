/// Lets a program tell, with `dlsym`, that Leeway stands in for its CUDA runtime or in front of it.
extern "C" const char* leewayVersion() {
    return LEEWAY_VERSION;
}
