// Where a scan leaves a total that the host is to get.
#pragma once

#include <myscan/detail/base/config.hpp>

#include <cstring>

MYSCAN_BEGIN_HOST_LAYER(backend)

/// The bytes of a `T`, which need not be default constructible.
template <class T>
struct bytes_of {
  alignas(T) unsigned char bytes[sizeof(T)];

  [[nodiscard]] const T& get() const { return *reinterpret_cast<const T*>(bytes); }
  MYSCAN_HOST_DEVICE void set(const T& value) { ::memcpy(bytes, &reinterpret_cast<const char&>(value), sizeof(T)); }
};

/// An output for one total.
template <class T>
struct total_slot {
  bytes_of<T>* place;

  MYSCAN_HOST_DEVICE total_slot operator+(index_t /*zero*/) const { return *this; }
  MYSCAN_HOST_DEVICE total_slot& operator*() { return *this; }
  MYSCAN_HOST_DEVICE total_slot& operator[](index_t /*zero*/) { return *this; }
  MYSCAN_HOST_DEVICE total_slot& operator=(const T& total) {
    place->set(total);
    return *this;
  }
};

MYSCAN_END_HOST_LAYER
