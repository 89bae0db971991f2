// A namespace with a deleted function for each of the library's internal ones. A call that looks for functions beside
// a type that derives from `neighbour` does not compile, whether or not the one here would have won.
#pragma once

namespace bystander {

struct neighbour {};

template <class... Args>
struct looked_up {
  static_assert(sizeof...(Args) == 1000, "An unqualified call finds the user's functions.");
  using type = void;
};

// The build lists the names. See cmake/testing.cmake.
#ifdef INTERNAL_NAMES
#  define FORBID(name)                                              \
    template <class... Explicit, class... Args>                     \
    typename looked_up<Args...>::type name(Args&&...) = delete;     \
    template <auto First, class... Explicit, class... Args>         \
    typename looked_up<Args...>::type name(Args&&...) = delete;     \
    template <auto First, auto Second, auto... Rest, class... Args> \
    typename looked_up<Args...>::type name(Args&&...) = delete;
#  include INTERNAL_NAMES
#  undef FORBID
#else
inline constexpr int forbidden = 0;
#endif

}  // namespace bystander
