// Colours that stay apart under colour blindness, on light and dark pages. The first seven are
// Okabe and Ito's.
#pragma once

#include <array>
#include <string_view>

namespace spillway::detail::page {

using Color = std::string_view;  // As CSS writes it.

inline constexpr Color kBlue = "#0072b2";
inline constexpr Color kOrange = "#e69f00";
inline constexpr Color kGreen = "#009e73";
inline constexpr Color kVermilion = "#d55e00";
inline constexpr Color kSky = "#56b4e9";
inline constexpr Color kPink = "#cc79a7";
inline constexpr Color kYellow = "#f0e442";
inline constexpr Color kWine = "#882255";
inline constexpr Color kGray = "#9aa0a6";

// These follow the page's theme.
inline constexpr Color kInk = "var(--ink)";
inline constexpr Color kFaint = "var(--faint)";

inline constexpr std::array kSeriesColors = {kBlue, kOrange, kGreen, kVermilion,
                                             kSky,  kPink,   kWine,  kGray};

}  // namespace spillway::detail::page
