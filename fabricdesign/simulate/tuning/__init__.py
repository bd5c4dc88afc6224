"""`tune`: tries ECN thresholds, queue pairs and PFC alone as packets, under several NIC models."""
