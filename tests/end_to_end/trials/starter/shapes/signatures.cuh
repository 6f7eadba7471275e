// Functions and kernels as real courses declare them. All are right.

enum Method { plain = 7, doubled = 200, negated = -3 };
enum class Small : unsigned char { off, on };
struct Matrix {
  int rows, columns;
  float* elements;
};
struct Mixed {
  char tag;
  float weight;
  double scale;
};
struct Wide {
  long counts[5];
  Mixed inner;
};
struct Counted {
  int value;
  ~Counted() { value = 0; }
};

int by_method(int value, Method method, Small offset) {
  return (method == doubled ? 2 * value : method == negated ? -value : value) + (offset == Small::on ? 1 : 0);
}

__global__ void transpose(Matrix in, Matrix out) {
  const int row = blockIdx.x, column = threadIdx.x;
  out.elements[column * out.columns + row] = in.elements[row * in.columns + column];
}
void transposes(const Matrix& in, Matrix* out) { transpose<<<in.rows, in.columns>>>(in, *out); }
void transposes_by_value(Matrix in, Matrix out) { transposes(in, &out); }

double weighs(Mixed mixed, float3 point, float4 quad, Wide wide, Counted counted, dim3 shape) {
  return mixed.tag + mixed.weight * mixed.scale + point.z + quad.w + wide.counts[4] + wide.inner.scale +
         counted.value + shape.y;
}
float3 reversed(float3 point) { return {point.z, point.y, point.x}; }
Wide widened(long count) { return {{0, 0, 0, 0, count}, {}}; }

void bounds_of(const int* first, const int* last, int& least, int* greatest) {
  least = *greatest = *first;
  for (; first != last; ++first) {
    least = min(least, *first);
    *greatest = max(*greatest, *first);
  }
}

__global__ void row_numbers(int** rows) { rows[blockIdx.x][threadIdx.x] = 10 * blockIdx.x + threadIdx.x; }
int last_of_each(const int* const* arrays, int count, int length, const int* absent) {
  int sum = absent == nullptr ? 0 : 1000;
  for (int i = 0; i < count; ++i) sum += arrays[i][length - 1];
  return sum;
}

template <class Real>
__global__ void triple(Real* values) {
  values[threadIdx.x] *= 3;
}
void triples_floats(float* values, int n) { triple<<<1, n>>>(values); }
void triples_doubles(double* values, int n) { triple<<<1, n>>>(values); }

void uploads(const float* values, int n, float** on_device) {
  cudaMalloc(on_device, n * sizeof(float));
  cudaMemcpy(*on_device, values, n * sizeof(float), cudaMemcpyHostToDevice);
}
float* tripled(float*& on_device, int n) {
  triples_floats(on_device, n);
  return on_device;
}
