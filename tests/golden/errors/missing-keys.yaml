name: hall-a
