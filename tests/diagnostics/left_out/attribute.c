struct __attribute__((scalar_storage_order("big-endian"))) header { int length; };
