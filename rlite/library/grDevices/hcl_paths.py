"""The named paths through HCL space of Zeileis and others, "colorspace" (J. Stat. Softw., 2020)."""

from __future__ import annotations

_NAME_WIDTH = 19


def _table(text: str) -> dict[str, tuple[float, ...]]:
    return {
        line[:_NAME_WIDTH].strip(): tuple(
            float("nan" if x == "-" else x) for x in line[_NAME_WIDTH:].split()
        )
        for line in text.splitlines()[1:]
    }


# The first and last hue, the chroma and the luminance. Without a last hue, they go round the circle.
QUALITATIVE = _table("""
    Pastel 1       0 - 35 85
    Dark 2         0 - 50 60
    Dark 3         0 - 80 60
    Set 2          0 - 60 70
    Set 3          10 - 50 80
    Warm           90 -30 50 70
    Cold           270 150 50 70
    Harmonic       60 240 50 70
    Dynamic        30 - 50 70
""")
# Two hues; the first, greatest and last chroma; two luminances; and the powers that bend chroma and
# luminance.
SEQUENTIAL = _table("""
    Grays          0 0 0 - 0 10 98 1.3 1.3
    Light Grays    0 0 0 - 0 30 90 1.5 1.5
    Blues 2        260 260 80 - 0 30 90 1.5 1.5
    Blues 3        245 245 50 75 0 20 98 0.8 1.4
    Purples 2      270 270 70 - 0 25 95 1.2 1.2
    Purples 3      270 270 50 75 0 20 98 0.9 1.4
    Reds 2         10 10 85 - 0 25 95 1.3 1.3
    Reds 3         10 10 65 150 0 20 97 1.1 1.3
    Greens 2       135 135 45 - 0 35 95 1.3 1.3
    Greens 3       135 135 35 70 0 25 98 1 1.5
    Oslo           250 250 0 70 0 99 1 1 1
    Purple-Blue    300 200 60 - 0 25 95 0.7 1.3
    Red-Purple     10 -80 80 - 5 25 95 0.7 1.3
    Red-Blue       0 -100 80 - 40 40 75 1 1
    Purple-Orange  -83 20 65 - 18 32 90 0.5 1
    Purple-Yellow  320 80 60 65 20 30 95 0.7 1.3
    Blue-Yellow    265 80 60 - 10 25 95 0.7 2
    Green-Yellow   140 80 50 - 10 40 97 0.7 1.8
    Red-Yellow     10 85 80 - 10 25 95 0.4 1.3
    Heat           0 90 80 - 30 30 90 0.2 2
    Heat 2         0 90 100 - 30 50 90 0.2 1
    Terrain        130 0 80 - 0 60 95 0.1 1
    Terrain 2      130 30 65 - 0 45 90 0.5 1.5
    Viridis        300 75 40 - 95 15 90 1 1.1
    Plasma         -100 100 60 - 100 15 95 2 0.9
    Inferno        -100 85 0 120 65 1 98 1.1 0.9
    Rocket         -70 60 0 130 10 2 97 0.8 0.8
    Mako           325 130 0 70 18 2 95 1 1
    Dark Mint      240 130 30 - 33 25 95 1 1
    Mint           205 140 40 - 12 34 94 0.5 1
    BluGrn         215 120 25 45 30 31 88 0.7 1.1
    Teal           240 180 35 40 15 35 92 0.6 1.1
    TealGrn        220 125 44 60 50 49 90 0.8 1.2
    Emrld          224 105 23 - 55 25 92 1.5 1
    BluYl          250 90 40 - 55 33 98 0.5 1
    ag_GrnYl       225 87 27 - 86 34 92 0.9 0.9
    Peach          15 50 128 - 30 55 90 1.1 1.1
    PinkYl         -4 80 100 - 47 55 96 1 1
    Burg           -10 10 40 75 40 25 85 1.2 1
    BurgYl         -10 55 45 80 30 30 90 0.7 1
    RedOr          -3 53 75 90 42 44 86 0.8 1
    OrYel          5 72 120 125 49 56 87 1 1
    Purp           270 300 55 60 20 42 92 0.6 1
    PurpOr         -83 20 55 65 18 32 90 0.6 1
    Sunset         -80 78 60 75 55 40 91 0.8 1
    Magenta        312 358 50 65 24 27 85 0.6 1.1
    SunsetDark     -35 50 55 120 60 30 90 1.2 1
    ag_Sunset      -85 70 70 105 45 25 85 0.6 1
    BrwnYl         -20 70 30 60 20 20 90 1 1.1
    YlOrRd         5 85 75 180 40 25 99 1.6 1.3
    YlOrBr         20 85 50 150 20 25 99 1.3 1.5
    OrRd           0 60 90 135 10 25 97 1 1.5
    Oranges        20 55 70 150 10 30 97 1.2 1.3
    YlGn           160 85 25 70 20 25 99 1.2 1.6
    YlGnBu         270 90 40 90 25 15 99 2 1.5
    Reds           0 35 65 150 5 20 97 1.1 1.3
    RdPu           -70 40 45 100 5 15 97 1 1.3
    PuRd           20 -95 60 140 5 20 97 1.6 1.1
    Purples        275 270 55 70 5 20 99 1.3 1.3
    PuBuGn         160 320 25 70 5 25 98 1.4 1.2
    PuBu           240 260 30 70 5 25 98 1.5 1.2
    Greens         135 115 35 70 5 25 98 1 1.5
    BuGn           125 200 30 65 5 25 98 1.4 1.6
    GnBu           265 95 55 80 10 25 97 1.3 1.7
    BuPu           320 200 40 65 5 15 98 1.2 1.3
    Blues          260 220 45 70 5 25 98 1.2 1.3
    Lajolla        90 -20 40 100 5 99 5 0.7 0.8
    Turku          10 120 20 55 0 95 1 1.7 0.8
    Hawaii         -30 200 70 75 35 30 92 0.3 1
    Batlow         270 -40 35 75 35 12 88 0.6 1.1
""")
# The same, for two arms that differ only in their hue.
DIVERGING = _table("""
    Blue-Red       260 0 80 - 0 30 90 1.5 1.5
    Blue-Red 2     260 0 100 - 0 50 90 1 1
    Blue-Red 3     255 12 50 80 0 20 97 1 1.3
    Red-Green      340 128 60 80 0 30 97 0.8 1.5
    Purple-Green   300 128 30 65 0 20 95 1 1.4
    Purple-Brown   270 40 30 70 0 20 98 0.8 1.2
    Green-Brown    180 55 40 65 0 25 97 0.8 1.4
    Blue-Yellow 2  265 80 80 - 0 40 95 1.2 1.2
    Blue-Yellow 3  265 80 80 - 0 70 95 0.5 2
    Green-Orange   130 43 100 - 0 70 90 1 1
    Cyan-Magenta   180 330 59 - 0 75 95 1.5 1.5
    Tropic         195 325 70 - 0 55 95 1 1
    Broc           240 85 30 45 0 15 98 0.9 0.9
    Cork           245 125 30 55 0 15 95 0.9 1.1
    Vik            240 55 45 65 0 15 95 0.8 1.1
    Berlin         240 15 60 80 0 75 5 1.2 1.5
    Lisbon         240 85 30 45 0 98 8 1 1
    Tofino         260 120 45 55 0 90 5 0.8 1
""")
# A sequential path from each end to the middle.
TWO_ARMED = _table("""
    ArmyRose       0 0 73 - 18 58 98 1.5 0.8    93 93 47 55 18 52 98 0.8 1
    Earth          43 82 61 - 30 50 92 1 1    221 82 45 10 30 52 92 0.8 1
    Fall           133 77 20 - 35 35 95 1 1    21 77 100 - 35 50 95 1.5 1
    Geyser         192 77 40 20 35 50 95 1 1    21 77 100 - 35 50 95 1.2 1
    TealRose       190 77 50 15 25 55 92 1.5 1    0 77 80 - 25 55 92 1.8 1
    Temps          191 80 43 57 50 55 89 1.6 1    -4 80 78 85 50 54 89 1 1
    PuOr           40 40 70 100 0 30 98 0.6 1.4    270 270 30 65 0 10 98 1.5 1.3
    RdBu           20 20 60 125 0 20 98 1.4 1.2    230 230 50 90 0 15 98 1.5 1.5
    RdGy           5 50 60 125 0 20 98 1.2 1.2    50 50 0 - 0 20 98 1 1.2
    PiYG           340 340 75 100 0 30 98 1.3 1.4    115 115 50 80 0 35 98 0.8 1.5
    PRGn           300 300 30 65 0 15 97 1.3 1.2    128 128 30 65 0 25 97 0.9 1.5
    BrBG           55 55 40 75 0 25 97 0.8 1.4    180 180 30 45 0 20 97 0.8 1.4
    RdYlBu         10 85 105 150 45 35 98 1.5 1.2    260 85 70 10 45 35 98 0.6 1.2
    RdYlGn         10 85 105 150 45 35 98 1.5 1.2    140 85 50 75 45 35 98 0.8 1.2
    Spectral       0 85 90 120 45 37 98 1 1.2    270 85 65 - 45 37 98 1 1.2
    Zissou 1       218 71 46 33 88 59 82 0.2 1    12 71 165 - 88 52 82 3 1
    Cividis        255 255 30 47 0 13 52 1.1 1    75 75 95 - 0 92 52 1 1
    Roma           10 120 80 - 25 25 92 0.4 1.5    265 120 80 - 25 25 92 1 1.2
""")
