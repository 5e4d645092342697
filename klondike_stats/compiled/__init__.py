"""How kernels are declared, typed, compiled and cached."""
