// What OpenSSL has only as macros or variadic functions, which Swift cannot call.
#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

#if OPENSSL_VERSION_MAJOR < 3
#error "winnow needs OpenSSL 3"
#endif

static inline void openssl_configure_server(SSL_CTX *context) {
  SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
  // A client that lists ChaCha20 first has no hardware for AES.
  SSL_CTX_set_options(context, SSL_OP_NO_RENEGOTIATION | SSL_OP_CIPHER_SERVER_PREFERENCE | SSL_OP_PRIORITIZE_CHACHA);
  // An idle connection would otherwise keep 34 KB.
  SSL_CTX_set_mode(context, SSL_MODE_RELEASE_BUFFERS);
  // Sessions resume from tickets, which need no memory here and no lock between workers.
  SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
}

static inline int openssl_add_to_chain(SSL_CTX *context, X509 *certificate) {
  return (int)SSL_CTX_add1_chain_cert(context, certificate);
}

static inline EVP_PKEY *openssl_generate_key(void) { return EVP_EC_gen("P-256"); }

static inline void openssl_await_input(BIO *bio) { BIO_set_retry_read(bio); }
