// zlib's constructors are macros, which Swift cannot call. Adding 16 to the window bits selects the gzip wrapper.
#define ZLIB_CONST
#include <zlib.h>

static inline int gzip_inflate_init(z_stream *stream) { return inflateInit2(stream, MAX_WBITS + 16); }

static inline int gzip_deflate_init(z_stream *stream, int level) {
  return deflateInit2(stream, level, Z_DEFLATED, MAX_WBITS + 16, 8, Z_DEFAULT_STRATEGY);
}
