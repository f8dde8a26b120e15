"""What a photo holds, whatever the style: its subject, edges, tones and contours."""
