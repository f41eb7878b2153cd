// A getter that takes any wrapped object for one of its own class.
#include "objects.h"

typedef struct {
  const uint32_t* size;
} Image;

static const uint32_t kSize = 8;

TYPE(image_type, "Image", free_data);
TYPE(box_type, "Box", free_data);

FUNCTION(new_image) {
  ARGUMENTS(1);
  if (!expect_new(env, info)) return NULL;
  Image* image = allocate(sizeof *image);
  image->size = &kSize;
  return wrap(env, self, &image_type, image);
}

FUNCTION(new_box) {
  ARGUMENTS(1);
  return expect_new(env, info) ? wrap(env, self, &box_type, allocate(32)) : NULL;
}

FUNCTION(width) {
  ARGUMENTS(1);
  Image* image;
#if FIXED
  if (!(image = unwrap(env, self, &image_type))) return NULL;
#else
  if (napi_unwrap(env, self, (void**)&image) != napi_ok) return fail(env, "expected an Image");
#endif
  return number(env, *image->size);
}

NAPI_MODULE_INIT() {
  DEFINE_CLASS(exports, "Image", new_image, {"width", NULL, NULL, width, NULL, NULL, napi_default, NULL});
  DEFINE_CLASS(exports, "Box", new_box, METHOD("add", add));
  return exports;
}
