// The kernel's sizes are 64 bits wide, so this program does not return 7.
struct view { float *allocated, *aligned; int offset, sizes[1], strides[1]; };
long _mlir_ciface_length(struct view *);

int main(void) {
  float all[7];
  struct view view = {all, all, 0, {7}, {1}};
  return _mlir_ciface_length(&view);
}
