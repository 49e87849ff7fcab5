"""From records to intervals, ranks and disagreements."""
