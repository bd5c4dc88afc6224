# What comes with each end of a trunk. Prices are round planning estimates, not quotes.
accessories:
- id: patch-mpo12-sm
  description: MPO-12/APC patch cord from module to panel, single-mode, 3 m
  vendor: NVIDIA
  part_number: MFP7E30-N003
  price_usd: 50
  sources: [nv-struct, nv-dr]
- id: patch-mpo12-mm
  description: MPO-12/APC patch cord from module to panel, multi-mode, 3 m
  vendor: NVIDIA
  part_number: MFP7E10-N003
  price_usd: 50
  sources: [nv-struct, cords]
- id: patch-lc-sm
  description: Duplex LC patch cord from module to panel, single-mode, 3 m
  price_usd: 10
  sources: [nv-struct]
- id: adapter-mpo12
  description: MPO-12/APC adapter position in a patch panel
  price_usd: 10
  sources: [nv-struct]
- id: adapter-lc
  description: Duplex LC adapter position in a patch panel
  price_usd: 5
  sources: [nv-struct]
