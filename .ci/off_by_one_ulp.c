// Has the C library's transcendental functions be off by one ulp, as another platform's may be. WAY is 1 or -1.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <math.h>

#define OFF(name, type, next, parameters, arguments)        \
  type name parameters {                                    \
    type(*real) parameters = dlsym(RTLD_NEXT, #name);       \
    return next(real arguments, WAY * INFINITY);            \
  }
#define UNARY(name) OFF(name, double, nextafter, (double x), (x)) OFF(name##f, float, nextafterf, (float x), (x))
#define BINARY(name) \
  OFF(name, double, nextafter, (double x, double y), (x, y)) OFF(name##f, float, nextafterf, (float x, float y), (x, y))

UNARY(sin) UNARY(cos) UNARY(tan) UNARY(asin) UNARY(acos) UNARY(atan) UNARY(exp) UNARY(log) UNARY(cbrt)
BINARY(atan2) BINARY(pow) BINARY(hypot)

void sincos(double x, double *sine, double *cosine) { *sine = sin(x), *cosine = cos(x); }
void sincosf(float x, float *sine, float *cosine) { *sine = sinf(x), *cosine = cosf(x); }
