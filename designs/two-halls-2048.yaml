# Two halls 120 m apart, cabled through patch panels. Links between them need single-mode; the rest stay multi-mode.
name: two-halls
gpus: 2048
oversubscription: 1:1
link_speed: 400G
site: {halls: 2, hall_distance_m: 120, tray_height_m: 3, pue: 1.25}
cabling: {structured: rows, max_part_numbers: 8}
